package dev.semel.internal.time;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.model.Letter;
import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.model.Timeliness;
import dev.semel.internal.operator.Item;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.Straggler;
import dev.semel.internal.operator.Wiring;
import dev.semel.internal.state.KeyScope;
import java.nio.ByteBuffer;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Joins two streams with no bound in time. A record meets those of the other side that are there,
 * and is stored for those to come. A key has one bucket for each side.
 *
 * <p>A pair is as far behind as either of its records was, whichever came first. So one that was
 * behind is stored with its {@link Timeliness}, after a zero, with which no value begins.
 */
final class EverJoin implements Operator {
  private static final long LEFT = 0;
  private static final long RIGHT = 1;
  private static final byte BEHIND = 0;

  private final Wiring wiring;
  private final Pairs pairs;
  private final Buckets buckets;

  EverJoin(JoinStep step, Wiring wiring) {
    this.wiring = wiring;
    this.pairs = new Pairs(step, wiring);
    this.buckets = new Buckets(wiring.state().cells(step.cells()));
  }

  @Override
  public void accept(Item item, @Nullable Object value) {
    byte[] key = KeyScope.require(item.sourceKey());
    long time = item.eventTime();
    if (value instanceof JoinStep.Right right) {
      buckets.add(key, RIGHT, time, stored(item, pairs.encodeRight(right.value())));
      findAll(item, key, LEFT, pairs.withRight(key, time, right.value()));
    } else {
      buckets.add(key, LEFT, time, stored(item, pairs.encodeLeft(value)));
      findAll(item, key, RIGHT, pairs.withLeft(key, time, value));
    }
  }

  private static byte[] stored(Item item, byte[] value) {
    if (!item.behind()) {
      return value;
    }
    byte[] timeliness = requireNonNull(item.timeliness()).encode();
    return ByteBuffer.allocate(1 + timeliness.length + value.length)
        .put(BEHIND)
        .put(timeliness)
        .put(value)
        .array();
  }

  private void findAll(Item item, byte[] key, long side, Buckets.Match match) {
    BitSet refusedBy = new BitSet(0);
    buckets.find(
        key,
        side,
        Long.MIN_VALUE,
        Long.MAX_VALUE,
        (time, bytes, from, to) -> {
          Straggler straggler = item.behind() ? item.straggler() : null;
          int valueAt = from;
          if (from < to && bytes[from] == BEHIND) {
            ByteBuffer stored = ByteBuffer.wrap(bytes, from + 1, to - from - 1);
            Timeliness theirs = Timeliness.decode(stored);
            valueAt = stored.position();
            straggler =
                straggler == null
                    ? new Straggler(theirs, letterOf(item, key, stored), refusedBy)
                    : straggler.with(
                        requireNonNull(Timeliness.later(straggler.timeliness(), theirs)));
          }
          wiring.shop().cause.set(item.position(), straggler);
          match.found(time, bytes, valueAt, to);
        });
  }

  /**
   * Returns what is set aside if a pair is late. A firing has no record, so the stored one stands
   * in.
   */
  private Letter letterOf(Item item, byte[] key, ByteBuffer stored) {
    Letter entered = wiring.shop().letterOf(item);
    return entered != null
        ? entered
        : Letter.ofPart(key, PackedBytes.rest(stored), item.eventTime(), null);
  }
}
