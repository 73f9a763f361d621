package dev.semel.internal.sim;

import dev.semel.Flow;
import dev.semel.Json;
import dev.semel.internal.sim.TimeInput.Event;
import dev.semel.window.Join;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Joins, against nested loops. */
final class JoinCases {
  private JoinCases() {}

  private static String row(Event left, Event right) {
    return left.key() + " " + left.n() + " " + (right == null ? "-" : right.n());
  }

  private static Flow<String, String> join(
      Flow<String, Event> left, Flow<String, Event> right, Join how, boolean outer) {
    return outer
        ? left.leftJoin(right, how, JoinCases::row)
        : left.join(right, how, JoinCases::row);
  }

  record Interval(long before, long after, boolean outer) implements TimeCase {
    @Override
    public List<Event> late(TimeInput input, boolean isLeft) {
      return input.behind;
    }

    @Override
    public Flow<String, String> build(Flow<String, Event> left, Flow<String, Event> right) {
      var how = Join.within("interval", Duration.ofMillis(before), Duration.ofMillis(after));
      return join(
          TimeCase.byKey(left, "interval-left"),
          TimeCase.byKey(right, "interval-right"),
          how,
          outer);
    }

    @Override
    public List<String> expected(TimeInput left, TimeInput right) {
      List<String> rows = new ArrayList<>();
      for (Event one : left.onTime) {
        var matches =
            right.onTime.stream()
                .filter(other -> other.key().equals(one.key()))
                .filter(
                    other ->
                        other.time() >= one.time() - before && other.time() <= one.time() + after)
                .toList();
        matches.forEach(other -> rows.add(row(one, other)));
        if (matches.isEmpty() && outer) {
          rows.add(row(one, null));
        }
      }
      return rows;
    }
  }

  record Ever() implements TimeCase {
    @Override
    public List<Event> late(TimeInput input, boolean isLeft) {
      return List.of();
    }

    @Override
    public Flow<String, String> build(Flow<String, Event> left, Flow<String, Event> right) {
      return join(
          TimeCase.byKey(left, "ever-left"),
          TimeCase.byKey(right, "ever-right"),
          Join.ever("ever"),
          false);
    }

    @Override
    public List<String> expected(TimeInput left, TimeInput right) {
      return left.all.stream()
          .flatMap(
              one ->
                  right.all.stream()
                      .filter(other -> other.key().equals(one.key()))
                      .map(other -> row(one, other)))
          .toList();
    }
  }

  /** Every fifth change of the table is a deletion. */
  record AsOf(boolean outer) implements TimeCase {
    @Override
    public Flow<String, String> build(Flow<String, Event> left, Flow<String, Event> right) {
      var table =
          TimeCase.byKey(right, "table")
              .map(row -> row.n() % 5 == 0 ? null : row)
              .withSerde(Json.serde(Event.class));
      return join(TimeCase.byKey(left, "stream"), table, Join.asOf("as-of"), outer);
    }

    @Override
    public List<String> expected(TimeInput left, TimeInput right) {
      List<String> rows = new ArrayList<>();
      for (Event one : left.onTime) {
        Event match =
            right.all.stream()
                .filter(row -> row.key().equals(one.key()) && row.time() <= one.time())
                .max(
                    Comparator.comparing(Event::time)
                        .thenComparing(right::partitionOf)
                        .thenComparing(Event::n))
                .filter(row -> row.n() % 5 != 0)
                .orElse(null);
        if (match != null || outer) {
          rows.add(row(one, match));
        }
      }
      return rows;
    }
  }
}
