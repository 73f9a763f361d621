package dev.semel;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.state.ByteWriter;
import dev.semel.internal.tally.SortKeys;
import java.util.Arrays;
import java.util.Comparator;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An order of values that Semel can store, as {@link Aggregate#top} and {@link Aggregate#list} need
 * on a {@link Table}. Immutable.
 *
 * <pre>{@code
 * record Purchase(String customer, long cents) {}
 *
 * Ordering.by(Purchase::cents).reversed().thenBy(Purchase::customer)
 * }</pre>
 */
public final class Ordering<V> implements Comparator<V> {
  private final Function<V, byte[]> sortKey;

  private Ordering(Function<V, byte[]> sortKey) {
    this.sortKey = sortKey;
  }

  /**
   * Orders by the natural order of a field, with null first.
   *
   * @param field returns a number, a string, a character, a boolean, a {@code UUID}, a {@code
   *     Duration}, a {@code Date}, or a date or a time of {@code java.time}. One with a zone goes
   *     by its instant
   */
  public static <V> Ordering<V> by(Function<? super V, ? extends @Nullable Comparable<?>> field) {
    requireNonNull(field, "field");
    return new Ordering<>(value -> SortKeys.of(field.apply(value)));
  }

  /** Breaks the ties of this order by a further field. */
  public Ordering<V> thenBy(Function<? super V, ? extends @Nullable Comparable<?>> field) {
    return then(Ordering.<V>by(field));
  }

  /** Breaks the ties of this order by another. */
  public Ordering<V> then(Ordering<? super V> next) {
    requireNonNull(next, "next");
    return new Ordering<>(
        value -> new ByteWriter().putRaw(sortKey(value)).putRaw(next.sortKey(value)).toArray());
  }

  @Override
  public Ordering<V> reversed() {
    return new Ordering<>(value -> SortKeys.inverted(sortKey(value)));
  }

  @Override
  public int compare(V one, V other) {
    return Arrays.compareUnsigned(sortKey(one), sortKey(other));
  }

  byte[] sortKey(V value) {
    return sortKey.apply(value);
  }
}
