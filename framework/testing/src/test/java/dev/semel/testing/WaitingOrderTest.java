package dev.semel.testing;

import static dev.semel.testing.Timed.EVENTS;
import static dev.semel.testing.Timed.MINUTES;
import static dev.semel.testing.Timed.OTHERS;
import static dev.semel.testing.Timed.ROWS;
import static dev.semel.testing.Timed.TIME;
import static dev.semel.testing.Timed.at;
import static dev.semel.testing.Timed.event;
import static dev.semel.testing.Timed.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Async;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.state.State;
import dev.semel.testing.Timed.Event;
import dev.semel.window.EventTime;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiPredicate;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A retry or a slow call delays results, and does nothing else. */
class WaitingOrderTest {
  private static final OnFailure RETRY =
      OnFailure.stop().afterRetries(5, Duration.ofSeconds(1), Duration.ofSeconds(1));

  /** Where ada's record fails twice. */
  enum Trouble {
    IN_THE_TIME_FUNCTION,
    BEFORE_THE_SORT,
    AFTER_THE_SORT,
    WITH_NO_SORT,
    IN_A_CALL,
    IN_ANOTHER_BRANCH,
    IN_THE_TIMER
  }

  private static Pipeline silences(Trouble trouble) {
    AtomicInteger failures = new AtomicInteger();
    BiPredicate<Trouble, String> passes =
        (place, key) -> {
          if (place == trouble && key.equals("ada") && failures.incrementAndGet() <= 2) {
            throw new IllegalStateException("Not yet");
          }
          return true;
        };
    Pipeline pipeline = Pipeline.named("job").onFailure(RETRY);
    var events =
        pipeline.read(
            EVENTS,
            EventTime.<Event>of(
                event ->
                    passes.test(Trouble.IN_THE_TIME_FUNCTION, event.text()) ? event.millis() : 0));
    events.filter(event -> passes.test(Trouble.IN_ANOTHER_BRANCH, event.text())).write(OTHERS);
    events =
        events.filter(
            event ->
                passes.test(Trouble.BEFORE_THE_SORT, event.text())
                    && passes.test(Trouble.WITH_NO_SORT, event.text()));
    events = trouble == Trouble.WITH_NO_SORT ? events : events.sortByTime("in-order");
    if (trouble == Trouble.IN_A_CALL) {
      events =
          events.mapBlocking(
              Async.named("check"),
              call -> passes.test(trouble, call.value().text()) ? call.value() : null);
    }
    var deadline = State.json("deadline", Long.class, 0L);
    events
        .filter(event -> passes.test(Trouble.AFTER_THE_SORT, event.text()))
        .<String>processWithTimers(
            "silences",
            (message, context) -> {
              var due = context.state(deadline);
              if (due.isSet()) {
                context.cancelEventTimer(due.get());
              }
              due.set(message.eventTimeMillis() + 10_000);
              context.setEventTimer(due.get());
            },
            (timer, context) -> {
              var unused = passes.test(Trouble.IN_THE_TIMER, timer.key());
              context.state(deadline).clear();
              context.emit(timer.key() + "@" + timer.millis() / 1_000);
            },
            deadline)
        .write(ROWS);
    return pipeline;
  }

  @ParameterizedTest
  @EnumSource
  void oneKeysRetryCancelsNoTimerOfAnother(Trouble trouble) {
    for (var simulation :
        List.of(Simulation.withoutFaults(), Simulation.withFaults(1), Simulation.withFaults(2))) {
      simulation
          .partitions(1)
          .start(silences(trouble))
          .send(EVENTS, "ada", new Event(100_000, "ada"));
      for (long millis = 200_000; millis <= 400_000; millis += 100_000) {
        // With no sort, a timer fires once some record has moved the watermark past it.
        simulation
            .send(EVENTS, "eve", new Event(millis, "eve"))
            .send(EVENTS, "bob", new Event(millis, "bob"));
      }
      simulation.endInput();
      assertThat(simulation.values(ROWS, "ada")).containsExactly("ada@110");
      assertThat(simulation.values(ROWS, "bob")).containsExactly("bob@210", "bob@310", "bob@410");
    }
  }

  @SimulatedTest(faultSchedules = 5)
  void aRecordThatWaitsMakesOthersLateAsIfItHadNot(Simulation simulation) {
    AtomicInteger failures = new AtomicInteger();
    Pipeline pipeline = Pipeline.named("job").onFailure(RETRY);
    pipeline
        .read(EVENTS, TIME)
        .filter(
            event -> event.millis() < at("10:05:00") || 1 / (failures.incrementAndGet() / 3) >= 0)
        .window("count", MINUTES, Aggregate.count())
        .map(Timed::row)
        .write(ROWS);
    simulation
        .partitions(1)
        .start(pipeline)
        .send(EVENTS, "ada", event("10:05:00"))
        .send(EVENTS, "bob", event("10:00:00"));
    assertThat(rows(simulation.endInput())).containsExactly("10:05 1");
  }
}
