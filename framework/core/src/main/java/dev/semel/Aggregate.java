package dev.semel;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.aggregate.Decimals;
import dev.semel.internal.aggregate.Fold;
import dev.semel.internal.aggregate.Folds;
import dev.semel.internal.aggregate.WholeNumbers;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.tally.Tally;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/**
 * How to fold values into one result, for {@link Flow#aggregate}, {@link Flow#window} and {@link
 * Table#groupBy}. Immutable.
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

  private final Tally tally;

  private Aggregate(Fold fold, Tally tally) {
    this(fold, fold, tally);
  }

  private Aggregate(Fold fold, Fold filtered, Tally tally) {
    this.fold = fold;
    this.filtered = filtered;
    this.tally = tally;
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
            (BinaryOperator<Object>) merge),
        Tally.refused("cannot take a row out again. Write it with Aggregate.reversible"));
  }

  /**
   * Returns an aggregate of the author's own that also serves a {@link Table}. Its result is the
   * sum of the values' shares. The order of additions must not matter, and adding a share's
   * negative must undo it exactly, which rules out a {@code double}.
   *
   * <p>In a table, {@code plus} also gets sums of shares and of their negatives. If it throws as it
   * adds one to a group, no policy applies. {@code share} may change from version to version.
   *
   * @param serde stores shares and sums
   * @param zero the sum of no shares
   * @param plus may change and return its first argument, and keep any part of the second
   * @param negate may change and return its argument
   */
  @SuppressWarnings("unchecked") // Only an R gets in as a sum.
  public static <V extends @Nullable Object, R> Aggregate<V, R> reversible(
      Serde<R> serde,
      R zero,
      Function<? super V, ? extends R> share,
      BinaryOperator<R> plus,
      UnaryOperator<R> negate) {
    requireNonNull(share, "share");
    Function<V, R> checked =
        value -> requireNonNull(share.apply(value), "The aggregate's share was null");
    return new Aggregate<>(
        Aggregate.<V, R>of(serde, zero, (sum, value) -> plus.apply(sum, checked.apply(value)), plus)
            .fold,
        Tally.own(
            serde,
            zero,
            row -> checked.apply(KeyedSteps.<V>typed(row)),
            (BinaryOperator<Object>) plus,
            (UnaryOperator<Object>) requireNonNull(negate, "negate")));
  }

  /** Counts records, tombstones included. */
  public static <V extends @Nullable Object> Aggregate<V, Long> count() {
    return new Aggregate<>(WholeNumbers.count(), Tally.count());
  }

  /**
   * Adds up a number of each value. The sum is kept in 128 bits, so only a result has to fit in a
   * {@code long}. One that does not throws an {@link ArithmeticException}, which fails its record
   * in a running aggregate and its firing in a window. A window leaves out such an early update.
   */
  public static <V extends @Nullable Object> Aggregate<V, Long> sum(
      ToLongFunction<? super V> number) {
    return whole(WholeNumbers.sum(erased(number)), Tally.sum(erased(number)));
  }

  /** As {@link #sum}, with a result that always fits. It can take over the state of a sum. */
  public static <V extends @Nullable Object> Aggregate<V, BigInteger> bigSum(
      ToLongFunction<? super V> number) {
    return whole(WholeNumbers.bigSum(erased(number)), Tally.sum(erased(number)));
  }

  /** The tally gives the fold's accumulator. */
  private static <V extends @Nullable Object, R> Aggregate<V, R> whole(Fold fold, Tally tally) {
    return new Aggregate<>(fold, tally.map(sum -> fold.finisher().apply(requireNonNull(sum))));
  }

  /**
   * Adds up a decimal of each value exactly, and leaves out a null. The result has the greatest
   * scale among the decimals, and none less than 0. One with more than 1,000 digits before or after
   * its point is a bad record.
   */
  public static <V extends @Nullable Object> Aggregate<V, BigDecimal> decimalSum(
      Function<? super V, @Nullable BigDecimal> number) {
    requireNonNull(number, "number");
    Function<@Nullable Object, @Nullable Object> erased =
        value -> number.apply(KeyedSteps.<V>typed(value));
    return new Aggregate<>(Decimals.sum(erased), Tally.decimalSum(erased));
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
    return whole(
        WholeNumbers.average(erased(number)),
        Tally.sum(erased(number)).and(Tally.count(), Arrays::asList));
  }

  /**
   * Keeps the {@code n} greatest values, greatest first. Of those that compare equal the earlier
   * are kept, so break ties if the result must not depend on order.
   *
   * <p>In a {@link Table} the order must be an {@link Ordering}. Of rows that compare equal there,
   * the one whose serialized key is less comes first.
   */
  public static <V> Aggregate<V, List<V>> top(int n, Comparator<? super V> order, Serde<V> values) {
    if (n < 1) {
      throw new SemelException("An aggregate of the top " + n + " values would be empty.");
    }
    return new Aggregate<>(
        Folds.top(n, requireNonNull(order, "order"), requireNonNull(values, "values")),
        order instanceof Ordering<? super V> stored
            ? Tally.top(n, row -> stored.sortKey(KeyedSteps.<V>typed(row)), values)
            : Tally.refused(
                "has a top by a Comparator, which cannot be stored. Give it an Ordering"));
  }

  /** Lists all values, least first. Ties go as in {@link #top}. A result is made in memory. */
  public static <V> Aggregate<V, List<V>> list(Ordering<? super V> order, Serde<V> values) {
    return new Aggregate<>(
        Folds.top(
            Integer.MAX_VALUE,
            requireNonNull(order, "order").reversed(),
            requireNonNull(values, "values")),
        Tally.list(row -> order.sortKey(KeyedSteps.<V>typed(row)), values));
  }

  /**
   * Keeps all values that tie for the greatest number, in no fixed order. They may outgrow a
   * record, but a result is made in memory.
   */
  public static <V> Aggregate<V, List<V>> allGreatest(
      ToLongFunction<? super V> number, Serde<V> values) {
    requireNonNull(number, "number");
    ToLongFunction<Object> erased = value -> number.applyAsLong(KeyedSteps.<V>typed(value));
    return new Aggregate<>(
        Folds.allGreatest(erased, requireNonNull(values, "values")),
        Tally.allGreatest(erased, values));
  }

  /**
   * Counts the different ids exactly. They need fit neither in a record nor in memory. A null id is
   * not counted.
   */
  public static <V extends @Nullable Object> Aggregate<V, Long> distinctCount(
      Function<? super V, @Nullable String> id) {
    requireNonNull(id, "id");
    Function<@Nullable Object, @Nullable String> erased =
        value -> id.apply(KeyedSteps.<V>typed(value));
    return new Aggregate<>(Folds.distinctCount(erased), Tally.distinctCount(erased::apply));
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
        Folds.pair(fold, other.fold, both),
        Folds.pair(filtered, other.filtered, both),
        tally.and(other.tally, both));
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
    return new Aggregate<>(fold.map(mapper), filtered.map(mapper), tally.map(mapper));
  }

  /**
   * Returns an aggregate that leaves out the values that fail the test. It is for one side of
   * {@link #and}. If all fail, its result is that of no values: 0 for a count or a sum, an empty
   * list, and null for a minimum, a maximum or an average.
   */
  public Aggregate<V, R> filter(Predicate<? super V> test) {
    requireNonNull(test, "test");
    Predicate<@Nullable Object> erased = value -> test.test(KeyedSteps.<V>typed(value));
    return new Aggregate<>(filtered.filter(erased), tally.filter(erased));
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
        WholeNumbers.extremeIfAny(number, neutral, choose),
        Tally.extreme(number, neutral == Long.MIN_VALUE));
  }

  @SuppressWarnings("unchecked") // Only the function's own type gets in as a value.
  private static ToLongFunction<@Nullable Object> erased(ToLongFunction<?> number) {
    return (ToLongFunction<@Nullable Object>) requireNonNull(number, "number");
  }

  Fold fold() {
    return fold;
  }

  Tally tally() {
    return tally;
  }
}
