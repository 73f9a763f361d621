package dev.semel;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.operator.Fold;
import dev.semel.internal.operator.Folds;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.jspecify.annotations.Nullable;

/**
 * How to fold values into one result, for {@link Flow#aggregate} and {@link Flow#window}.
 * Immutable.
 *
 * <p>Values from different partitions come in no fixed order, and may be folded apart and merged.
 * So a result is the same every time only if it depends on neither. That holds for the built-in
 * ones, but for ties in {@link #top}. A tombstone is a value like any other, which is null.
 *
 * <pre>{@code
 * Aggregate.<Payment>count().and(Aggregate.sum(Payment::cents), Total::new)
 * }</pre>
 *
 * @param <V> the values
 * @param <R> the result
 */
public final class Aggregate<V extends @Nullable Object, R extends @Nullable Object> {
  private final Fold fold;

  private Aggregate(Fold fold) {
    this.fold = fold;
  }

  /**
   * Returns an aggregate of the author's own, which cannot merge. Hopping and session windows need
   * one that can.
   *
   * @param serde stores the result so far
   * @param initial the result of no values. Each key and window starts from a copy
   * @param add returns the result with one more value in it, never null. It may change and return
   *     the result that it is given
   */
  public static <V extends @Nullable Object, R> Aggregate<V, R> of(
      Serde<R> serde, R initial, BiFunction<? super R, ? super V, ? extends R> add) {
    return make(serde, initial, add, null);
  }

  /**
   * Returns an aggregate of the author's own that can merge.
   *
   * @param merge returns the result of the values of both. It may change and return its first
   *     argument, but must neither change the second nor keep any mutable part of it
   */
  public static <V extends @Nullable Object, R> Aggregate<V, R> of(
      Serde<R> serde,
      R initial,
      BiFunction<? super R, ? super V, ? extends R> add,
      BinaryOperator<R> merge) {
    return make(serde, initial, add, requireNonNull(merge, "merge"));
  }

  @SuppressWarnings("unchecked") // Only an R gets in as an accumulator, and only a V as a value.
  private static <V extends @Nullable Object, R> Aggregate<V, R> make(
      Serde<R> serde,
      R initial,
      BiFunction<? super R, ? super V, ? extends R> add,
      @Nullable BinaryOperator<R> merge) {
    return new Aggregate<>(
        new Fold(
            requireNonNull(serde, "serde"),
            requireNonNull(initial, "initial"),
            (BiFunction<Object, @Nullable Object, Object>) requireNonNull(add, "add"),
            (BinaryOperator<Object>) merge,
            accumulator -> accumulator));
  }

  /** Counts records, tombstones included. */
  public static <V extends @Nullable Object> Aggregate<V, Long> count() {
    return of(Serdes.Long(), 0L, (count, value) -> count + 1, Long::sum);
  }

  /** Adds up a number of each value. A record that makes the sum overflow is a bad record. */
  public static <V extends @Nullable Object> Aggregate<V, Long> sum(
      ToLongFunction<? super V> number) {
    return ofLongs(0, number, Math::addExact);
  }

  /** Keeps the least number. */
  public static <V extends @Nullable Object> Aggregate<V, Long> min(
      ToLongFunction<? super V> number) {
    return ofLongs(Long.MAX_VALUE, number, Math::min);
  }

  /** Keeps the greatest number. */
  public static <V extends @Nullable Object> Aggregate<V, Long> max(
      ToLongFunction<? super V> number) {
    return ofLongs(Long.MIN_VALUE, number, Math::max);
  }

  /**
   * Divides the {@link #sum} by the count. It takes whole numbers, whose sum has no rounding to
   * depend on their order.
   */
  public static <V extends @Nullable Object> Aggregate<V, Double> average(
      ToLongFunction<? super V> number) {
    return Aggregate.<V>sum(number).and(count(), (sum, count) -> (double) sum / count);
  }

  /**
   * Keeps the {@code n} greatest values, greatest first. Of those that compare equal the earlier
   * are kept, so break ties if the result must not depend on order. Values must not be changed
   * later.
   */
  public static <V> Aggregate<V, List<V>> top(int n, Comparator<? super V> order, Serde<V> values) {
    if (n < 1) {
      throw new SemelException("An aggregate of the top " + n + " values would be empty.");
    }
    return new Aggregate<>(
        Folds.top(n, requireNonNull(order, "order"), requireNonNull(values, "values")));
  }

  /**
   * Keeps all values that tie for the greatest number, in no fixed order. They are stored in one
   * record, so there can be about a megabyte of them. Values must not be changed later.
   */
  public static <V> Aggregate<V, List<V>> allGreatest(
      ToLongFunction<? super V> number, Serde<V> values) {
    requireNonNull(number, "number");
    return new Aggregate<>(
        Folds.allGreatest(
            value -> number.applyAsLong(KeyedSteps.<V>typed(value)),
            requireNonNull(values, "values")));
  }

  /**
   * Counts the different ids exactly. They are all stored in one record, so a key or window can
   * have about a megabyte of them. A null id is not counted.
   */
  public static <V extends @Nullable Object> Aggregate<V, Long> distinctCount(
      Function<? super V, @Nullable String> id) {
    requireNonNull(id, "id");
    return new Aggregate<>(Folds.distinctCount(value -> id.apply(KeyedSteps.<V>typed(value))));
  }

  /** Returns an aggregate that folds each value into both, and makes one result of theirs. */
  public <R2, C> Aggregate<V, C> and(
      Aggregate<? super V, R2> other, BiFunction<? super R, ? super R2, ? extends C> combine) {
    requireNonNull(combine, "combine");
    return new Aggregate<>(
        Folds.pair(
            fold,
            other.fold,
            (first, second) ->
                combine.apply(KeyedSteps.<R>typed(first), KeyedSteps.<R2>typed(second))));
  }

  /** Returns an aggregate that stores the same, and gives another result. */
  public <R2 extends @Nullable Object> Aggregate<V, R2> map(
      Function<? super R, ? extends R2> function) {
    requireNonNull(function, "function");
    return new Aggregate<>(
        new Fold(
            fold.serde(),
            fold.initial(),
            fold.adder(),
            fold.merger(),
            accumulator ->
                function.apply(KeyedSteps.<R>typed(fold.finisher().apply(accumulator)))));
  }

  /**
   * Returns an aggregate that leaves out the values that fail the test. It is for one side of
   * {@link #and}; if all fail, its result is that of no values.
   */
  public Aggregate<V, R> filter(Predicate<? super V> test) {
    requireNonNull(test, "test");
    return new Aggregate<>(
        new Fold(
            fold.serde(),
            fold.initial(),
            (accumulator, value) ->
                test.test(KeyedSteps.<V>typed(value)) ? fold.add(accumulator, value) : accumulator,
            fold.merger(),
            fold.finisher()));
  }

  private static <V extends @Nullable Object> Aggregate<V, Long> ofLongs(
      long initial, ToLongFunction<? super V> number, LongBinaryOperator fold) {
    requireNonNull(number, "number");
    return of(
        Serdes.Long(),
        initial,
        (soFar, value) -> fold.applyAsLong(soFar, number.applyAsLong(value)),
        fold::applyAsLong);
  }

  Fold fold() {
    return fold;
  }
}
