package dev.semel.internal.time;

import dev.semel.internal.operator.Item;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.Wiring;
import dev.semel.internal.state.KeyScope;
import dev.semel.internal.state.ValueCodec;
import org.jspecify.annotations.Nullable;

/**
 * Joins two streams with no bound in time. A record meets those of the other side that are there,
 * and is stored for those to come. A key has one bucket for each side.
 */
final class EverJoin implements Operator {
  private static final long LEFT = 0;
  private static final long RIGHT = 1;

  private final JoinStep step;
  private final Wiring wiring;
  private final ValueCodec leftValues;
  private final ValueCodec rightValues;
  private final Buckets buckets;

  EverJoin(JoinStep step, Wiring wiring) {
    this.step = step;
    this.wiring = wiring;
    this.leftValues = step.codec(wiring, false);
    this.rightValues = step.codec(wiring, true);
    this.buckets = new Buckets(wiring.state().cells(step.cells()));
  }

  @Override
  public void accept(Item item, @Nullable Object value) {
    byte[] key = KeyScope.require(item.sourceKey());
    long time = item.eventTime();
    if (value instanceof JoinStep.Right right) {
      buckets.add(key, RIGHT, time, Parked.bytesOf(right.value(), rightValues));
      buckets.find(
          key,
          LEFT,
          Long.MIN_VALUE,
          Long.MAX_VALUE,
          (other, bytes, from, to) ->
              step.emit(
                  wiring,
                  key,
                  Math.max(time, other),
                  Parked.valueOf(bytes, from, to, leftValues),
                  right.value()));
    } else {
      buckets.add(key, LEFT, time, Parked.bytesOf(value, leftValues));
      buckets.find(
          key,
          RIGHT,
          Long.MIN_VALUE,
          Long.MAX_VALUE,
          (other, bytes, from, to) ->
              step.emit(
                  wiring,
                  key,
                  Math.max(time, other),
                  value,
                  Parked.valueOf(bytes, from, to, rightValues)));
    }
  }
}
