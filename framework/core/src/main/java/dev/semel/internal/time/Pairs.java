package dev.semel.internal.time;

import dev.semel.internal.operator.Wiring;
import dev.semel.internal.state.Immutability;
import dev.semel.internal.state.ValueCodec;
import org.jspecify.annotations.Nullable;

/** Encodes the values of a join's two sides, and pairs a new one with those that are stored. */
final class Pairs {
  private final JoinStep step;
  private final Wiring wiring;
  private final ValueCodec leftValues;
  private final ValueCodec rightValues;

  Pairs(JoinStep step, Wiring wiring) {
    this.step = step;
    this.wiring = wiring;
    this.leftValues = step.codec(wiring, false);
    this.rightValues = step.codec(wiring, true);
  }

  byte[] encodeLeft(@Nullable Object left) {
    return Parked.bytesOf(left, leftValues);
  }

  byte[] encodeRight(@Nullable Object right) {
    return Parked.bytesOf(right, rightValues);
  }

  /** Returns what emits this left value with each stored right one. */
  Buckets.Match withLeft(byte[] key, long time, @Nullable Object left) {
    return (other, bytes, from, to) ->
        step.emit(
            wiring,
            key,
            Math.max(time, other),
            own(left, leftValues),
            Parked.valueOf(bytes, from, to, rightValues));
  }

  /** Returns what emits this right value with each stored left one. */
  Buckets.Match withRight(byte[] key, long time, @Nullable Object right) {
    return (other, bytes, from, to) ->
        step.emit(
            wiring,
            key,
            Math.max(time, other),
            Parked.valueOf(bytes, from, to, leftValues),
            own(right, rightValues));
  }

  /**
   * The function gets a stored value decoded for each pair. The new one must be too, or a function
   * that changes it would give results that depend on which side came first.
   */
  private static @Nullable Object own(@Nullable Object value, ValueCodec codec) {
    return value == null || Immutability.holdsForObject(value)
        ? value
        : codec.decode(codec.encode(value));
  }

  void emitUnmatched(long time, byte[] key, byte[] left) {
    step.emit(wiring, key, time, Parked.valueOf(left, 0, left.length, leftValues), null);
  }
}
