package dev.semel.internal.operator;

import dev.semel.internal.model.Rejection;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.ValueCodec;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate, with its types erased. Its functions may change their first argument.
 *
 * @param serde stores the accumulator
 * @param merger adds a second accumulator to the first, if the aggregate can do that
 */
public record Fold(
    Serde<?> serde,
    Object initial,
    BiFunction<Object, @Nullable Object, Object> adder,
    @Nullable BinaryOperator<Object> merger,
    Function<Object, @Nullable Object> finisher) {

  public Object add(Object accumulator, @Nullable Object value) {
    return Objects.requireNonNull(adder.apply(accumulator, value), "The aggregate returned null");
  }

  public Object merge(Object into, Object other) {
    if (merger == null) {
      throw new Rejection("it holds a partial aggregate, and the aggregate can no longer merge");
    }
    return Objects.requireNonNull(merger.apply(into, other), "The aggregate's merge returned null");
  }

  public StateSpec state(String name, String kind) {
    return new StateSpec(name, kind, serde, null, initial, 0).showing(finisher);
  }

  public ValueCodec codec(Wiring wiring, String name) {
    return wiring.shop().surroundings.codecs().of(name, serde, initial);
  }
}
