package dev.semel.internal.aggregate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.model.Rejection;
import dev.semel.internal.state.Format;
import java.math.BigDecimal;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.jspecify.annotations.Nullable;

/** The exact sum of decimals. */
public final class Decimals {
  /** An exponent of a few characters could otherwise make a sum of a billion digits. */
  private static final int MAX_DIGITS = 1_000;

  private static final Serde<BigDecimal> SERDE =
      new Format.Extension<>(
          Serdes.String(),
          (topic, number) -> number.toString().getBytes(UTF_8),
          (topic, bytes) -> new BigDecimal(new String(bytes, UTF_8)));

  private Decimals() {}

  /** Leaves out a value whose number is null. */
  public static Fold sum(Function<@Nullable Object, @Nullable Object> number) {
    return Fold.hiding(
        SERDE,
        BigDecimal.ZERO,
        (sum, value) ->
            number.apply(value) instanceof BigDecimal more
                ? ((BigDecimal) sum).add(checked(more))
                : sum,
        (one, other) -> ((BigDecimal) one).add((BigDecimal) other),
        sum -> sum);
  }

  public static BigDecimal checked(BigDecimal number) {
    if (number.scale() > MAX_DIGITS || (long) number.precision() - number.scale() > MAX_DIGITS) {
      throw new Rejection(
              "a decimal of a sum may have at most %d digits on either side of its point"
                  .formatted(MAX_DIGITS))
          .within(Rejection.Scope.NO_RETRY);
    }
    return number;
  }
}
