package dev.semel.internal.aggregate;

import dev.semel.internal.copy.Copies;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Which values a list keeps. A list is <em>chosen</em> if it has only those, in their order. */
sealed interface Choice {
  /** Adds a copy of a value to a chosen list, if it belongs there. */
  void add(List<Object> chosen, Object value);

  /** Makes any list a chosen one. */
  void choose(List<Object> values);

  /** Returns the value of a chosen list by which later ones can be judged, if it has one. */
  @Nullable Object barOf(List<Object> chosen);

  /** Returns the bar's place in a chosen list, counted from 1. */
  int barRank();

  /**
   * Removes the later values that an earlier list's bar rules out, and returns whether the others
   * rule out all of that list.
   */
  boolean judge(List<Object> later, Object bar);

  /** Returns whether most of so many values are sure not to be chosen. */
  boolean tooMany(long values);

  /** The greatest values, greatest first. Of equal ones, the earlier comes first. */
  record Top(int n, Comparator<Object> order) implements Choice {
    @Override
    public void add(List<Object> chosen, Object value) {
      int low = 0;
      int high = chosen.size();
      for (int probe = high - 1; low < high; probe = (low + high) >>> 1) {
        if (order.compare(value, chosen.get(probe)) > 0) {
          high = probe;
        } else {
          low = probe + 1;
        }
      }
      if (low < n) {
        chosen.add(low, Objects.requireNonNull(Copies.of(value)));
        trim(chosen);
      }
    }

    @Override
    public void choose(List<Object> values) {
      values.sort(order.reversed());
      trim(values);
    }

    private void trim(List<Object> sorted) {
      sorted.subList(Math.min(n, sorted.size()), sorted.size()).clear();
    }

    @Override
    public @Nullable Object barOf(List<Object> chosen) {
      return chosen.size() < n ? null : chosen.get(n - 1);
    }

    @Override
    public int barRank() {
      return n;
    }

    @Override
    public boolean judge(List<Object> later, Object bar) {
      while (!later.isEmpty() && order.compare(later.get(later.size() - 1), bar) <= 0) {
        later.remove(later.size() - 1);
      }
      return false;
    }

    @Override
    public boolean tooMany(long values) {
      return values > 2L * n;
    }
  }

  /** The values that tie for the greatest number. */
  record Ties(ToLongFunction<Object> number) implements Choice {
    @Override
    public void add(List<Object> chosen, Object value) {
      long own = number.applyAsLong(value);
      long greatest = chosen.isEmpty() ? own : number.applyAsLong(chosen.get(0));
      if (own > greatest) {
        chosen.clear();
      }
      if (own >= greatest) {
        chosen.add(Objects.requireNonNull(Copies.of(value)));
      }
    }

    @Override
    public void choose(List<Object> values) {
      long greatest = values.stream().mapToLong(number).max().orElse(0);
      values.removeIf(value -> number.applyAsLong(value) < greatest);
    }

    @Override
    public Object barOf(List<Object> chosen) {
      return chosen.get(0);
    }

    @Override
    public int barRank() {
      return 1;
    }

    @Override
    public boolean judge(List<Object> later, Object bar) {
      int order =
          later.isEmpty()
              ? 0
              : Long.compare(number.applyAsLong(later.get(0)), number.applyAsLong(bar));
      if (order < 0) {
        later.clear();
      }
      return order > 0;
    }

    @Override
    public boolean tooMany(long values) {
      return false;
    }
  }
}
