package dev.semel.internal.aggregate;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * As {@link Tallies}, for the early results of one key in one cut. Their frames may still change,
 * so it stores nothing.
 */
public final class HeapTally {
  private final List<Pages> sets;
  private final LongFunction<@Nullable Object> frames;
  private final List<Map<Object, Integer>> tallies;
  private long from = Long.MIN_VALUE;
  private long toExclusive = Long.MIN_VALUE;

  /** {@code frames} gives the accumulator of a frame by its number, if there is one. */
  public HeapTally(Accumulators accumulators, LongFunction<@Nullable Object> frames) {
    this.sets = accumulators.sets;
    this.frames = frames;
    this.tallies = sets.stream().<Map<Object, Integer>>map(set -> new HashMap<>()).toList();
  }

  /** Returns the number of ids in each set, for some frames that are later than the last ones. */
  public long[] countsOf(long first, long endExclusive) {
    if (first >= toExclusive) {
      tallies.forEach(Map::clear);
      from = first;
      toExclusive = first;
    }
    while (from < first) {
      count(from++, -1);
    }
    while (toExclusive < endExclusive) {
      count(toExclusive++, 1);
    }
    return tallies.stream().mapToLong(Map::size).toArray();
  }

  private void count(long number, int by) {
    Object frame = frames.apply(number);
    for (int set = 0; frame != null && set < sets.size(); set++) {
      for (Object id : sets.get(set).readAll(sets.get(set).part.of(frame))) {
        tallies.get(set).merge(id, by, (before, more) -> before + more == 0 ? null : before + more);
      }
    }
  }
}
