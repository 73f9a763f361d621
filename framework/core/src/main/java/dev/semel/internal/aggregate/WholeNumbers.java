package dev.semel.internal.aggregate;

import dev.semel.internal.state.Format;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.jspecify.annotations.Nullable;

/**
 * The built-in aggregates of whole numbers.
 *
 * <p>An accumulator is a {@link Long}, stored in 8 bytes as Kafka stores one, or a {@link
 * BigInteger}, stored in 16. No run has enough records to overflow those. A sum is a {@code Long}
 * whenever it fits, so the usual one costs what a plain addition does. The benchmark is window.
 */
public final class WholeNumbers {
  private static final int WIDE_BYTES = 2 * Long.BYTES;
  private static final long EXACT_IN_A_DOUBLE = 1L << 53;

  /** More digits than a quotient has that lies halfway between two doubles. */
  private static final MathContext BEYOND_A_DOUBLE = new MathContext(100);

  private static final Serde<Object> SERDE =
      new Format.Extension<>(
          Serdes.Long(), (topic, number) -> encode(number), (topic, bytes) -> decode(bytes));

  private WholeNumbers() {}

  /** The result is a {@code Long}, and fails if the sum is none. */
  public static Fold sum(ToLongFunction<@Nullable Object> number) {
    return sum(number, WholeNumbers::requireLong).fittingIf(sum -> sum instanceof Long);
  }

  /** The result is a {@code BigInteger}. */
  public static Fold bigSum(ToLongFunction<@Nullable Object> number) {
    return sum(number, WholeNumbers::wide);
  }

  public static Fold count() {
    return Fold.hiding(
        Serdes.Long(),
        0L,
        (count, value) -> (Long) count + 1,
        (one, other) -> (Long) one + (Long) other,
        count -> count);
  }

  /** The result is the {@code Double} that is nearest to the average, or null for no values. */
  public static Fold average(ToLongFunction<@Nullable Object> number) {
    return Folds.pair(
        sum(number, sum -> sum),
        count(),
        (sum, count) -> divide(Objects.requireNonNull(sum), (Long) Objects.requireNonNull(count)));
  }

  /**
   * Keeps the least or the greatest of at least one number.
   *
   * @param neutral what {@code choose} gives up for any other number
   */
  public static Fold extreme(
      ToLongFunction<@Nullable Object> number, long neutral, LongBinaryOperator choose) {
    return Fold.hiding(
        SERDE,
        neutral,
        (soFar, value) -> choose.applyAsLong(narrow(soFar), number.applyAsLong(value)),
        (one, other) -> choose.applyAsLong(narrow(one), narrow(other)),
        WholeNumbers::narrow);
  }

  /**
   * As {@link #extreme}, with null as the result of no numbers. The {@code Long} that is {@code
   * neutral} stands for those, and a real number of that value is held as a {@code BigInteger}.
   */
  public static Fold extremeIfAny(
      ToLongFunction<@Nullable Object> number, long neutral, LongBinaryOperator choose) {
    Object none = neutral;
    Object real = BigInteger.valueOf(neutral);
    BinaryOperator<Object> merger =
        (one, other) -> {
          long chosen = choose.applyAsLong(narrow(one), narrow(other));
          return chosen != neutral ? (Object) chosen : one.equals(none) ? other : one;
        };
    return Fold.hiding(
        SERDE,
        none,
        (soFar, value) -> {
          long chosen = choose.applyAsLong(narrow(soFar), number.applyAsLong(value));
          return chosen != neutral ? (Object) chosen : real;
        },
        merger,
        extreme -> extreme.equals(none) ? null : (Object) narrow(extreme));
  }

  private static Fold sum(
      ToLongFunction<@Nullable Object> number, Function<Object, @Nullable Object> finisher) {
    return Fold.hiding(
        SERDE,
        0L,
        (sum, value) -> plus(sum, number.applyAsLong(value)),
        (one, other) ->
            other instanceof Long small ? plus(one, small) : shortest(wide(one).add(wide(other))),
        finisher);
  }

  private static Object plus(Object sum, long number) {
    if (sum instanceof Long small) {
      long total = small + number;
      // It has wrapped only if its sign is that of neither.
      if (((small ^ total) & (number ^ total)) >= 0) {
        return total;
      }
    }
    return shortest(wide(sum).add(BigInteger.valueOf(number)));
  }

  private static Object requireLong(Object sum) {
    if (sum instanceof Long) {
      return sum;
    }
    throw new ArithmeticException(
        "The sum overflows a long. Aggregate.bigSum gives it whole, from the same state");
  }

  private static @Nullable Double divide(Object sum, long count) {
    if (count == 0) {
      return null;
    }
    if (sum instanceof Long small && -EXACT_IN_A_DOUBLE <= small && small <= EXACT_IN_A_DOUBLE) {
      return (double) small / count;
    }
    return new BigDecimal(wide(sum))
        .divide(BigDecimal.valueOf(count), BEYOND_A_DOUBLE)
        .doubleValue();
  }

  private static Object shortest(BigInteger number) {
    return number.bitLength() < Long.SIZE ? (Object) number.longValue() : number;
  }

  private static BigInteger wide(Object number) {
    return number instanceof Long small ? BigInteger.valueOf(small) : (BigInteger) number;
  }

  private static long narrow(Object number) {
    return number instanceof Long small ? small : ((BigInteger) number).longValueExact();
  }

  private static byte[] encode(Object number) {
    if (number instanceof Long small) {
      return ByteBuffer.allocate(Long.BYTES).putLong(small).array();
    }
    BigInteger wide = (BigInteger) number;
    return ByteBuffer.allocate(WIDE_BYTES)
        .putLong(wide.shiftRight(Long.SIZE).longValueExact())
        .putLong(wide.longValue())
        .array();
  }

  private static Object decode(byte[] bytes) {
    return switch (bytes.length) {
      case Long.BYTES -> ByteBuffer.wrap(bytes).getLong();
      case WIDE_BYTES -> new BigInteger(bytes);
      default ->
          throw new IllegalArgumentException("A number has 8 or 16 bytes, not " + bytes.length);
    };
  }
}
