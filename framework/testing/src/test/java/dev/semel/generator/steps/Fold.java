package dev.semel.generator.steps;

import dev.semel.Aggregate;
import dev.semel.Json;
import dev.semel.generator.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.UnaryOperator;

/** An aggregate, and what it makes of a list of values. */
public enum Fold {
  /** The built-in aggregates of numbers. */
  NUMBERS {
    @Override
    Aggregate<String, String> aggregate(UnaryOperator<String> seen) {
      return Aggregate.<String>count()
          .and(Aggregate.sum(value -> number(seen.apply(value))), Fold::both)
          .and(Aggregate.min(Fold::number), Fold::both)
          .and(Aggregate.max(Fold::number), Fold::both)
          .and(Aggregate.distinctCount(value -> "id" + number(value) % 3), Fold::both);
    }

    @Override
    String of(List<String> values) {
      LongSummaryStatistics all = values.stream().mapToLong(Fold::number).summaryStatistics();
      long distinct = values.stream().map(value -> number(value) % 3).distinct().count();
      return "%d %d %d %d %d"
          .formatted(all.getCount(), all.getSum(), all.getMin(), all.getMax(), distinct);
    }
  },

  /** All values, sorted. It merges, and changes its accumulator in place. */
  BAG {
    @Override
    Aggregate<String, String> aggregate(UnaryOperator<String> seen) {
      return Aggregate.<String, Bag>of(
              Json.serde(Bag.class),
              new Bag(new ArrayList<>()),
              (bag, value) -> bag.add(value, seen),
              Bag::addAll)
          .map(bag -> of(bag.values()));
    }

    @Override
    String of(List<String> values) {
      return values.stream().map(String::valueOf).sorted().toList().toString();
    }
  },

  /** All values, in the order in which they came. It cannot merge. */
  SEQUENCE {
    @Override
    Aggregate<String, String> aggregate(UnaryOperator<String> seen) {
      return Aggregate.<String, Bag>of(
              Json.serde(Bag.class),
              new Bag(new ArrayList<>()),
              (bag, value) -> bag.add(value, seen))
          .map(bag -> of(bag.values()));
    }

    @Override
    String of(List<String> values) {
      return values.toString();
    }
  };

  record Bag(List<String> values) {
    Bag add(String value, UnaryOperator<String> seen) {
      values.add(String.valueOf(value));
      var unused = seen.apply(value);
      return this;
    }

    Bag addAll(Bag other) {
      values.addAll(other.values);
      return this;
    }
  }

  /** {@code seen} gets each value as it is added, and may throw. */
  abstract Aggregate<String, String> aggregate(UnaryOperator<String> seen);

  abstract String of(List<String> values);

  private static long number(String value) {
    return Values.pick("number", value, 100);
  }

  private static String both(Object one, Object other) {
    return one + " " + other;
  }
}
