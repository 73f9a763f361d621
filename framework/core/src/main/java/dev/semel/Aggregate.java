package dev.semel;

import dev.semel.state.State;
import dev.semel.state.ValueState;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.LongBinaryOperator;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;

/**
 * How to fold the values of a key into one result. See {@link Flow#aggregate}. Immutable.
 *
 * @param <V> the values
 * @param <R> the result
 */
public final class Aggregate<V, R> {
  private final Serde<R> serde;
  private final R initial;
  private final BiFunction<? super R, ? super V, ? extends R> add;

  private Aggregate(Serde<R> serde, R initial, BiFunction<? super R, ? super V, ? extends R> add) {
    this.serde = Objects.requireNonNull(serde, "serde");
    this.initial = Objects.requireNonNull(initial, "initial");
    this.add = Objects.requireNonNull(add, "add");
  }

  /**
   * Returns an aggregate of the author's own.
   *
   * @param serde stores the result so far
   * @param initial the result of no values
   * @param add returns the result with one more value in it, never null
   */
  public static <V, R> Aggregate<V, R> of(
      Serde<R> serde, R initial, BiFunction<? super R, ? super V, ? extends R> add) {
    return new Aggregate<>(serde, initial, add);
  }

  /** Counts records, tombstones included. */
  public static <V> Aggregate<V, Long> count() {
    return of(Serdes.Long(), 0L, (count, value) -> count + 1);
  }

  /** Adds up a number of each value. A record that makes the sum overflow is a bad record. */
  public static <V> Aggregate<V, Long> sum(ToLongFunction<? super V> number) {
    return ofLongs(0, number, Math::addExact);
  }

  /** Keeps the least number. */
  public static <V> Aggregate<V, Long> min(ToLongFunction<? super V> number) {
    return ofLongs(Long.MAX_VALUE, number, Math::min);
  }

  /** Keeps the greatest number. */
  public static <V> Aggregate<V, Long> max(ToLongFunction<? super V> number) {
    return ofLongs(Long.MIN_VALUE, number, Math::max);
  }

  private static <V> Aggregate<V, Long> ofLongs(
      long initial, ToLongFunction<? super V> number, LongBinaryOperator fold) {
    Objects.requireNonNull(number, "number");
    return of(
        Serdes.Long(),
        initial,
        (soFar, value) -> fold.applyAsLong(soFar, number.applyAsLong(value)));
  }

  State<ValueState<R>> state(String name) {
    return State.value(name, serde, initial);
  }

  R update(V value, ValueState<R> state) {
    R result = Objects.requireNonNull(add.apply(state.get(), value), "The aggregate returned null");
    state.set(result);
    return result;
  }
}
