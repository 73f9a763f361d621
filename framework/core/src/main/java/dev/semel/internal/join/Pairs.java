package dev.semel.internal.join;

import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.state.Immutability;
import dev.semel.internal.state.ValueCodec;
import dev.semel.internal.time.BufferedRecord;
import org.jspecify.annotations.Nullable;

/** Encodes the values of a join's two sides, and pairs a new one with those that are stored. */
final class Pairs {
  private final JoinStep step;
  private final OperatorContext context;
  private final ValueCodec leftValues;
  private final ValueCodec rightValues;

  Pairs(JoinStep step, OperatorContext context) {
    this.step = step;
    this.context = context;
    this.leftValues = step.codec(context, false);
    this.rightValues = step.codec(context, true);
  }

  byte[] encodeLeft(@Nullable Object left) {
    return BufferedRecord.bytesOf(left, leftValues);
  }

  byte[] encodeRight(@Nullable Object right) {
    return BufferedRecord.bytesOf(right, rightValues);
  }

  /** Returns what emits this left value with each stored right one. */
  Buckets.Match withLeft(byte[] key, long time, @Nullable Object left) {
    return (other, bytes, from, to) ->
        step.emit(
            context,
            key,
            Math.max(time, other),
            own(left, leftValues),
            BufferedRecord.valueOf(bytes, from, to, rightValues));
  }

  /** Returns what emits this right value with each stored left one. */
  Buckets.Match withRight(byte[] key, long time, @Nullable Object right) {
    return (other, bytes, from, to) ->
        step.emit(
            context,
            key,
            Math.max(time, other),
            BufferedRecord.valueOf(bytes, from, to, leftValues),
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
    step.emit(context, key, time, BufferedRecord.valueOf(left, 0, left.length, leftValues), null);
  }

  void emitUnmatchedRight(long time, byte[] key, byte[] right) {
    step.emit(
        context, key, time, null, BufferedRecord.valueOf(right, 0, right.length, rightValues));
  }
}
