package dev.semel.internal.sim;

import java.util.stream.LongStream;

/**
 * The seeds of a scenario, which the two tiers of tests share out. The first tier runs a fifth of
 * the usual seeds, or all that were asked for. The second runs what is left.
 */
public record Seeds(long first, long lastOfFirstTier, long last) {
  public static Seeds usual(int count) {
    return new Seeds(1, count / 5, count);
  }

  public static Seeds askedFor(long first, long last) {
    return new Seeds(first, last, last);
  }

  /** Follows {@code -Dsemel.seed} and {@code -Dsemel.seeds}, and divides the number by so much. */
  public static Seeds dividedBy(int divisor) {
    Long only = Long.getLong("semel.seed");
    Integer count = Integer.getInteger("semel.seeds");
    if (only != null) {
      return askedFor(only, only);
    }
    return count != null ? askedFor(1, count / divisor) : usual(1_000 / divisor);
  }

  public LongStream firstTier() {
    return LongStream.rangeClosed(first, lastOfFirstTier).parallel();
  }

  public LongStream secondTier() {
    return LongStream.rangeClosed(lastOfFirstTier + 1, last).parallel();
  }
}
