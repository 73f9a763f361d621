package dev.semel.internal.sim;

import dev.semel.Aggregate;
import dev.semel.Flow;
import dev.semel.Json;
import dev.semel.Topic;
import dev.semel.internal.sim.TimeInput.Event;
import dev.semel.window.Windowed;
import dev.semel.window.Windows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Windows, against loops over all events. */
final class WindowCases {
  private static final Aggregate<Event, String> SUMMARY =
      Aggregate.<Event>count()
          .and(Aggregate.sum(Event::n), (count, sum) -> count + " " + sum)
          .and(
              Aggregate.min(Event::n).and(Aggregate.max(Event::n), (min, max) -> min + " " + max),
              (a, b) -> a + " " + b)
          .and(Aggregate.average(Event::n), (a, average) -> a + " " + average)
          .and(Aggregate.distinctCount(Event::source), (a, distinct) -> a + " " + distinct)
          .and(
              Aggregate.top(2, Comparator.comparing(Event::n), Json.serde(Event.class)),
              (a, top) -> a + " " + top);

  private WindowCases() {}

  private static String summary(List<Event> events) {
    var n = events.stream().mapToLong(Event::n).summaryStatistics();
    long sources = events.stream().map(Event::source).distinct().count();
    var top = events.stream().sorted(Comparator.comparing(Event::n).reversed()).limit(2).toList();
    return "%d %d %d %d %s %d %s"
        .formatted(n.getCount(), n.getSum(), n.getMin(), n.getMax(), n.getAverage(), sources, top);
  }

  private static String row(String key, long start, long end, Object value) {
    return key + " " + start + " " + end + " " + value;
  }

  private static String row(Windowed<String, ?> window) {
    return row(
        window.key(), window.start().toEpochMilli(), window.end().toEpochMilli(), window.value());
  }

  private static Windows maybeEarly(Windows windows, boolean early) {
    return early ? windows.withEarlyUpdates() : windows;
  }

  /**
   * Tumbling if there is one step. It is combined before its shuffle unless something else reads
   * that.
   */
  record Hopping(long every, int steps, boolean combined, boolean early) implements TimeCase {
    @Override
    public List<Event> late(TimeInput input, boolean isLeft) {
      return isLeft ? input.inFrames(every, false) : List.of();
    }

    @Override
    public Flow<String, String> build(Flow<String, Event> left, Flow<String, Event> right) {
      var keyed = TimeCase.byKey(left, "hopping");
      var windows = Windows.hopping(Duration.ofMillis(every * steps), Duration.ofMillis(every));
      return (combined ? keyed : keyed.filter(event -> true))
          .window("hopping", maybeEarly(windows, early), SUMMARY)
          .filter(Windowed::isFinal)
          .map(WindowCases::row);
    }

    @Override
    public List<String> expected(TimeInput left, TimeInput right) {
      return dueBy(Long.MAX_VALUE, left);
    }

    @Override
    public List<String> dueBy(long watermark, TimeInput left) {
      Map<Map.Entry<String, Long>, List<Event>> windows = new HashMap<>();
      for (Event event : left.all) {
        for (long start = event.time() / every * every;
            start + every * steps > Math.max(event.time(), left.watermarkAt(event));
            start -= every) {
          windows
              .computeIfAbsent(Map.entry(event.key(), start), unused -> new ArrayList<>())
              .add(event);
        }
      }
      List<String> rows = new ArrayList<>();
      windows.forEach(
          (window, events) -> {
            long end = window.getValue() + every * steps;
            if (end <= watermark) {
              rows.add(row(window.getKey(), window.getValue(), end, summary(events)));
            }
          });
      return rows;
    }
  }

  static List<List<Event>> sessionsOf(List<Event> events, long gap) {
    List<List<Event>> sessions = new ArrayList<>();
    for (List<Event> ofKey : TimeCase.group(events, Event::key).values()) {
      long last = 0;
      for (Event event : ofKey.stream().sorted(Comparator.comparing(Event::time)).toList()) {
        if (event.time() - last > gap) {
          sessions.add(new ArrayList<>());
        }
        sessions.get(sessions.size() - 1).add(event);
        last = event.time();
      }
    }
    return sessions;
  }

  record Sessions(long gap, boolean early) implements TimeCase {
    @Override
    public Flow<String, String> build(Flow<String, Event> left, Flow<String, Event> right) {
      return TimeCase.byKey(left, "sessions")
          .window("sessions", maybeEarly(Windows.sessions(Duration.ofMillis(gap)), early), SUMMARY)
          .filter(Windowed::isFinal)
          .map(WindowCases::row);
    }

    @Override
    public List<String> expected(TimeInput left, TimeInput right) {
      return sessionsOf(left.onTime, gap).stream()
          .map(
              events ->
                  row(
                      events.get(0).key(),
                      events.get(0).time(),
                      events.get(events.size() - 1).time() + gap,
                      summary(events)))
          .toList();
    }
  }

  /**
   * Counts by source with no shuffle, then adds those up over all keys, through a batch and in two
   * levels.
   */
  record Cascade(long size) implements TimeCase {
    @Override
    public List<Event> late(TimeInput input, boolean isLeft) {
      return isLeft ? input.inFrames(size, false) : List.of();
    }

    @Override
    public Flow<String, String> build(Flow<String, Event> left, Flow<String, Event> right) {
      return left.window("small", Windows.tumbling(Duration.ofMillis(size)), Aggregate.count())
          .mapBatch(batch -> batch.stream().map(window -> window.value().value()).toList())
          .window("medium", Windows.tumbling(Duration.ofMillis(2 * size)), Aggregate.sum(n -> n))
          .map(Windowed::value)
          .keyBy(count -> "all")
          .shuffle(Topic.json("totals", Long.class), 2)
          .window("large", Windows.tumbling(Duration.ofMillis(4 * size)), Aggregate.sum(n -> n))
          .map(WindowCases::row);
    }

    @Override
    public List<String> expected(TimeInput left, TimeInput right) {
      return TimeCase.group(
              left.inFrames(size, true), event -> event.time() / (4 * size) * (4 * size))
          .entrySet()
          .stream()
          .map(
              window ->
                  row("all", window.getKey(), window.getKey() + 4 * size, window.getValue().size()))
          .toList();
    }
  }
}
