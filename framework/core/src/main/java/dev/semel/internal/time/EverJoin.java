package dev.semel.internal.time;

import dev.semel.internal.operator.Item;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.Wiring;
import dev.semel.internal.state.KeyScope;
import org.jspecify.annotations.Nullable;

/**
 * Joins two streams with no bound in time. A record meets those of the other side that are there,
 * and is stored for those to come. A key has one bucket for each side.
 */
final class EverJoin implements Operator {
  private static final long LEFT = 0;
  private static final long RIGHT = 1;

  private final Pairs pairs;
  private final Buckets buckets;

  EverJoin(JoinStep step, Wiring wiring) {
    this.pairs = new Pairs(step, wiring);
    this.buckets = new Buckets(wiring.state().cells(step.cells()));
  }

  @Override
  public void accept(Item item, @Nullable Object value) {
    byte[] key = KeyScope.require(item.sourceKey());
    long time = item.eventTime();
    if (value instanceof JoinStep.Right right) {
      buckets.add(key, RIGHT, time, pairs.encodeRight(right.value()));
      findAll(key, LEFT, pairs.withRight(key, time, right.value()));
    } else {
      buckets.add(key, LEFT, time, pairs.encodeLeft(value));
      findAll(key, RIGHT, pairs.withLeft(key, time, value));
    }
  }

  private void findAll(byte[] key, long side, Buckets.Match match) {
    buckets.find(key, side, Long.MIN_VALUE, Long.MAX_VALUE, match);
  }
}
