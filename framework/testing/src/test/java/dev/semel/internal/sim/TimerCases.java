package dev.semel.internal.sim;

import dev.semel.Flow;
import dev.semel.Json;
import dev.semel.internal.sim.TimeInput.Event;
import dev.semel.state.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Timers, expiry and deduplication, against loops. */
final class TimerCases {
  private TimerCases() {}

  /** Sessions by hand: each record moves its key's timer. */
  record Silence(long gap) implements TimeCase {
    @Override
    public Flow<String, String> build(Flow<String, Event> left, Flow<String, Event> right) {
      var deadline = State.json("deadline", Long.class, 0L);
      return TimeCase.byKey(left, "silence")
          .sortByTime("sorted")
          .processWithTimers(
              "silent",
              (message, context) -> {
                context.cancelEventTimer(context.state(deadline).get());
                context.state(deadline).set(message.eventTimeMillis() + gap);
                context.setEventTimer(message.eventTimeMillis() + gap);
              },
              (timer, context) -> {
                context.state(deadline).clear();
                context.emit(timer.key() + " " + timer.millis());
              },
              deadline);
    }

    @Override
    public List<String> expected(TimeInput left, TimeInput right) {
      return WindowCases.sessionsOf(left.onTime, gap).stream()
          .map(events -> events.get(0).key() + " " + (events.get(events.size() - 1).time() + gap))
          .toList();
    }
  }

  record Deduplication(long period) implements TimeCase {
    @Override
    public List<Event> late(TimeInput input, boolean isLeft) {
      return input.all.stream()
          .filter(event -> isLeft && event.time() + period <= input.watermarkAt(event))
          .toList();
    }

    @Override
    public Flow<String, String> build(Flow<String, Event> left, Flow<String, Event> right) {
      return left.deduplicate("seen", Event::key, Duration.ofMillis(period)).map(Event::toString);
    }

    @Override
    public List<String> expected(TimeInput left, TimeInput right) {
      List<Event> passed = new ArrayList<>();
      for (Event event : left.all) {
        if (event.time() + period > left.watermarkAt(event)
            && passed.stream()
                .noneMatch(
                    other ->
                        other.source().equals(event.source())
                            && other.key().equals(event.key())
                            && Math.abs(other.time() - event.time()) < period)) {
          passed.add(event);
        }
      }
      return passed.stream().map(Event::toString).toList();
    }
  }

  record Expiry(long period) implements TimeCase {
    @Override
    public List<Event> late(TimeInput input, boolean isLeft) {
      return List.of();
    }

    @Override
    public Flow<String, String> build(Flow<String, Event> left, Flow<String, Event> right) {
      var recent =
          State.list("recent", Json.serde(Long.class)).expiringAfter(Duration.ofMillis(period));
      return right.mapWithState(
          recent,
          (event, list) -> {
            list.add(event.n());
            return event.source() + " " + event.n() + " " + list.size();
          });
    }

    @Override
    public List<String> expected(TimeInput left, TimeInput right) {
      List<String> rows = new ArrayList<>();
      for (List<Event> events : TimeCase.group(right.all, Event::source).values()) {
        long latest = 0;
        int size = 0;
        for (Event event : events) {
          long time = Math.max(event.time(), right.watermarkAt(event));
          size = time >= latest + period ? 1 : size + 1;
          latest = Math.max(latest, time);
          rows.add(event.source() + " " + event.n() + " " + size);
        }
      }
      return rows;
    }
  }
}
