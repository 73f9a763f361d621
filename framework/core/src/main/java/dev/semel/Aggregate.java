package dev.semel;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.aggregate.Fold;
import dev.semel.internal.aggregate.Folds;
import dev.semel.internal.aggregate.WholeNumbers;
import dev.semel.internal.model.Rejection;
import java.math.BigInteger;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/**
 * How to fold values into one result, for {@link Flow#aggregate} and {@link Flow#window}.
 * Immutable.
 *
 * <p>Values from different partitions come in no fixed order, and may be folded apart and merged.
 * So a result is the same every time only if it depends on neither. That holds for the built-in
 * ones, but for ties in {@link #top}. A tombstone is a value like any other, which is null.
 *
 * <p>No later step can change what an aggregate stores, nor can {@link #map} or {@link #and}. So a
 * running aggregate whose accumulator is mutable passes it through its serde for each result. If
 * that is large, follow it with {@link Flow#latestPerKey}. An immutable one is never copied.
 *
 * <p>{@link #top}, {@link #allGreatest} and {@link #distinctCount} store what they hold in many
 * records once it is large. That needs exactly-once processing. Under a weaker guarantee, and for
 * an author's own aggregate, a key's or a frame's accumulator must fit in one record.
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

  /** What it becomes under a {@link #filter}, where it may have to give the result of no values. */
  private final Fold filtered;

  private Aggregate(Fold fold) {
    this(fold, fold);
  }

  private Aggregate(Fold fold, Fold filtered) {
    this.fold = fold;
    this.filtered = filtered;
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
   *     argument, and keep any part of the second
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
        Fold.of(
            requireNonNull(serde, "serde"),
            requireNonNull(initial, "initial"),
            (BiFunction<Object, @Nullable Object, Object>) requireNonNull(add, "add"),
            (BinaryOperator<Object>) merge));
  }

  /** Counts records, tombstones included. */
  public static <V extends @Nullable Object> Aggregate<V, Long> count() {
    return new Aggregate<>(WholeNumbers.count());
  }

  /**
   * Adds up a number of each value. The sum is kept in 128 bits, so only a result has to fit in a
   * {@code long}. One that does not throws an {@link ArithmeticException}, which fails its record
   * in a running aggregate and its firing in a window. A window leaves out such an early update.
   */
  public static <V extends @Nullable Object> Aggregate<V, Long> sum(
      ToLongFunction<? super V> number) {
    return new Aggregate<>(WholeNumbers.sum(erased(number)));
  }

  /** As {@link #sum}, with a result that always fits. It can take over the state of a sum. */
  public static <V extends @Nullable Object> Aggregate<V, BigInteger> bigSum(
      ToLongFunction<? super V> number) {
    return new Aggregate<>(WholeNumbers.bigSum(erased(number)));
  }

  /** Keeps the least number. If a {@link #filter} has left it none, the result is null. */
  public static <V extends @Nullable Object> Aggregate<V, Long> min(
      ToLongFunction<? super V> number) {
    return extreme(erased(number), Long.MAX_VALUE, Math::min);
  }

  /** Keeps the greatest number. If a {@link #filter} has left it none, the result is null. */
  public static <V extends @Nullable Object> Aggregate<V, Long> max(
      ToLongFunction<? super V> number) {
    return extreme(erased(number), Long.MIN_VALUE, Math::max);
  }

  /**
   * Gives the {@code double} that is nearest to the average, however large the sum is. It takes
   * whole numbers, whose sum has no rounding to depend on their order. If a {@link #filter} has
   * left it none, the result is null.
   */
  public static <V extends @Nullable Object> Aggregate<V, Double> average(
      ToLongFunction<? super V> number) {
    return new Aggregate<>(WholeNumbers.average(erased(number)));
  }

  /**
   * Keeps the {@code n} greatest values, greatest first. Of those that compare equal the earlier
   * are kept, so break ties if the result must not depend on order.
   */
  public static <V> Aggregate<V, List<V>> top(int n, Comparator<? super V> order, Serde<V> values) {
    if (n < 1) {
      throw new SemelException("An aggregate of the top " + n + " values would be empty.");
    }
    return new Aggregate<>(
        Folds.top(n, requireNonNull(order, "order"), requireNonNull(values, "values")));
  }

  /**
   * Keeps all values that tie for the greatest number, in no fixed order. They may outgrow a
   * record, but a result is made in memory.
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
   * Counts the different ids exactly. They need fit neither in a record nor in memory. A null id is
   * not counted.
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
    BiFunction<@Nullable Object, @Nullable Object, @Nullable Object> both =
        (first, second) -> {
          try {
            return combine.apply(KeyedSteps.<R>typed(first), KeyedSteps.<R2>typed(second));
          } catch (NullPointerException e) {
            throw first == null || second == null ? cannotTakeNull(e) : e;
          }
        };
    return new Aggregate<>(
        Folds.pair(fold, other.fold, both), Folds.pair(filtered, other.filtered, both));
  }

  /** Returns an aggregate that stores the same, and gives another result. */
  public <R2 extends @Nullable Object> Aggregate<V, R2> map(
      Function<? super R, ? extends R2> function) {
    requireNonNull(function, "function");
    Function<@Nullable Object, @Nullable Object> mapper =
        result -> {
          try {
            return function.apply(KeyedSteps.<R>typed(result));
          } catch (NullPointerException e) {
            throw result == null ? cannotTakeNull(e) : e;
          }
        };
    return new Aggregate<>(fold.map(mapper), filtered.map(mapper));
  }

  /**
   * Returns an aggregate that leaves out the values that fail the test. It is for one side of
   * {@link #and}. If all fail, its result is that of no values: 0 for a count or a sum, an empty
   * list, and null for a minimum, a maximum or an average.
   */
  public Aggregate<V, R> filter(Predicate<? super V> test) {
    requireNonNull(test, "test");
    return new Aggregate<>(filtered.filter(value -> test.test(KeyedSteps.<V>typed(value))));
  }

  private static Rejection cannotTakeNull(NullPointerException cause) {
    return new Rejection(
        "the minimum, maximum or average of no values is null, and a function of the aggregate"
            + " failed on a null. Have it take a Long or a Double, and not a primitive",
        cause);
  }

  private static <V extends @Nullable Object> Aggregate<V, Long> extreme(
      ToLongFunction<@Nullable Object> number, long neutral, LongBinaryOperator choose) {
    return new Aggregate<>(
        WholeNumbers.extreme(number, neutral, choose),
        WholeNumbers.extremeIfAny(number, neutral, choose));
  }

  @SuppressWarnings("unchecked") // Only the function's own type gets in as a value.
  private static ToLongFunction<@Nullable Object> erased(ToLongFunction<?> number) {
    return (ToLongFunction<@Nullable Object>) requireNonNull(number, "number");
  }

  Fold fold() {
    return fold;
  }
}
