package dev.semel.internal.tally;

import dev.semel.internal.state.ByteReader;
import dev.semel.internal.state.ByteWriter;
import org.jspecify.annotations.Nullable;

/** A measure whose differences and totals are alike, and are added up. */
abstract class Sum<T> implements Measure {
  abstract T zero();

  /** May change and return its first argument. */
  abstract T plus(T total, T more);

  abstract T foldInto(T difference, ByteReader share, boolean comes);

  abstract void write(T sum, ByteWriter out);

  @Override
  public abstract T readTotal(ByteReader in);

  abstract Object resultOf(T total);

  @SuppressWarnings("unchecked") // A measure gets back only what it has made.
  private T typed(@Nullable Object sum) {
    return sum == null ? zero() : (T) sum;
  }

  @Override
  public final Object fold(@Nullable Object difference, ByteReader share, boolean comes) {
    return foldInto(typed(difference), share, comes);
  }

  @Override
  public final void writeDifference(Object difference, ByteWriter out) {
    write(typed(difference), out);
  }

  @Override
  public final Object apply(@Nullable Object total, ByteReader difference, byte[] group) {
    return plus(typed(total), readTotal(difference));
  }

  @Override
  public final void writeTotal(Object total, ByteWriter out) {
    write(typed(total), out);
  }

  @Override
  public final Object result(@Nullable Object total, byte[] group) {
    return resultOf(typed(total));
  }
}
