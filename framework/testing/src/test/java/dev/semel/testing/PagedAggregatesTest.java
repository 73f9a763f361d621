package dev.semel.testing;

import static dev.semel.testing.Timed.EVENTS;
import static dev.semel.testing.Timed.ROWS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Aggregate;
import dev.semel.Json;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.testing.Timed.Event;
import dev.semel.window.Windows;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Aggregates that are stored in pages, when they meet a failure or a new version. */
class PagedAggregatesTest {
  private static final long START = Timed.at("01:00:00");
  private static final String LONG = "x".repeat(1_000);

  private static Simulation start(Pipeline pipeline) {
    return Simulation.withoutFaults().partitions(1).start(pipeline);
  }

  @Test
  void aListTakesThePageThatAFailedRecordMadeForIds() {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(EVENTS)
        .aggregate(
            "all",
            Aggregate.distinctCount(Event::text)
                .and(
                    Aggregate.allGreatest(event -> 0, Json.serde(Event.class))
                        .filter(event -> event.text().equals(LONG)),
                    (ids, values) -> {
                      if (ids > 1_024) {
                        throw new IllegalStateException("Too many");
                      }
                      return ids + " " + values.size();
                    }))
        .onFailure(OnFailure.deadLetter())
        .write(ROWS);
    Simulation simulation = start(pipeline);
    for (int n = 0; n <= 1_024; n++) {
      simulation.send(EVENTS, "ids", new Event(START, "id " + n));
    }
    for (int n = 0; n < 50; n++) {
      simulation.send(EVENTS, "values", new Event(START, LONG));
    }

    assertThat(Timed.rows(simulation)).endsWith("1 50");
    assertThat(simulation.deadLetters()).hasSize(1);
  }

  @Test
  void aMigrationAppliesToEachFrameAndNotToTheirSums() {
    Simulation simulation = start(summingFortyFrames());
    for (int second = 0; second <= 45; second++) {
      simulation.send(EVENTS, "k", new Event(START + second * 1_000L, "one"));
    }
    int closed = Timed.rows(simulation).size();
    Pipeline next = summingFortyFrames();
    next.migrateState("all", 1, Json.serde(Long.class), count -> count + 100);

    List<String> rows = Timed.rows(simulation.deploy(next).endInput());

    assertThat(rows.subList(closed - 1, closed + 1)).containsExactly("40", "4040");
    assertThat(rows.subList(closed, rows.size())).allMatch(row -> Long.parseLong(row) % 101 == 0);
  }

  private static Pipeline summingFortyFrames() {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(EVENTS, Timed.TIME)
        .window(
            "all",
            Windows.hopping(Duration.ofSeconds(40), Duration.ofSeconds(1)),
            Aggregate.<Event, Long>of(
                Json.serde(Long.class), 0L, (count, event) -> count + 1, Long::sum))
        .map(window -> window.value().toString())
        .write(ROWS);
    return pipeline;
  }

  @Test
  void aFailedMergeGoesToItsPolicyWhileIdsAreStillBeingCounted() {
    Aggregate<Event, Long> failing =
        Aggregate.of(
            Json.serde(Long.class),
            0L,
            (count, event) -> count + 1,
            (one, other) -> {
              if (other > 1) {
                throw new IllegalStateException("Too many");
              }
              return one + other;
            });
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(EVENTS, Timed.TIME)
        .window(
            "all",
            Windows.hopping(Duration.ofSeconds(40), Duration.ofSeconds(1)),
            Aggregate.distinctCount(Event::text).and(failing, (ids, count) -> ids + " " + count))
        .onFailure(OnFailure.deadLetter())
        .map(window -> window.value())
        .write(ROWS);
    Simulation simulation = start(pipeline);
    for (int n = 0; n < 50; n++) {
      // The last of eight frames, so the first window to have it also adds those up.
      simulation.send(EVENTS, "k", new Event(START + 7_000, n + LONG));
    }
    simulation.records(ROWS);
    simulation.send(EVENTS, "k", new Event(START + 47_000, "later"));

    assertThat(Timed.rows(simulation.endInput())).hasSize(40).containsOnly("1 1");
    assertThat(simulation.deadLetters()).hasSize(40);
  }

  private static Pipeline top(int n) {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(EVENTS)
        .aggregate(
            "all",
            Aggregate.top(n, Comparator.comparing(Event::millis), Json.serde(Event.class))
                .map(List::size))
        .map(String::valueOf)
        .write(ROWS);
    return pipeline;
  }

  @Test
  void aTopThatIsMadeLongerTakesLesserValues() {
    Simulation simulation = start(top(2));
    simulation.send(EVENTS, "k", new Event(9, LONG.repeat(20)));
    simulation.send(EVENTS, "k", new Event(8, LONG.repeat(20))).deploy(top(3));
    simulation.send(EVENTS, "k", new Event(7, "")).send(EVENTS, "k", new Event(6, ""));

    assertThat(Timed.rows(simulation)).containsExactly("1", "2", "3", "3");
  }

  @Test
  void thePagesOfAPairTakeNoMigrationOfAStateWithALikeName() {
    Simulation simulation = start(pairBesideACount());
    for (int n = 0; n < 50; n++) {
      simulation.send(EVENTS, "k", new Event(START, LONG));
    }
    simulation.records(ROWS);
    Pipeline next = pairBesideACount();
    next.migrateState("all-0", 1, Json.serde(Long.class), count -> count + 100);

    simulation.deploy(next).send(EVENTS, "k", new Event(START, LONG));

    assertThat(Timed.rows(simulation)).endsWith("51 51", "151");
  }

  private static Pipeline pairBesideACount() {
    Pipeline pipeline = Pipeline.named("job");
    var events = pipeline.read(EVENTS);
    events
        .aggregate(
            "all",
            Aggregate.<Event>allGreatest(event -> 0, Json.serde(Event.class))
                .and(Aggregate.count(), (values, count) -> values.size() + " " + count))
        .write(ROWS);
    events
        .aggregate(
            "all-0",
            Aggregate.<Event, Long>of(
                Json.serde(Long.class), 0L, (count, event) -> count + 1, Long::sum))
        .map(String::valueOf)
        .write(ROWS);
    return pipeline;
  }

  @Test
  void aWindowThatIsTooLargeToWaitStopsThePipelineAndIsNotLost() {
    AtomicBoolean down = new AtomicBoolean(true);
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(EVENTS, Timed.TIME)
        .window("all", Timed.MINUTES, Aggregate.allGreatest(event -> 0, Json.serde(Event.class)))
        .map(
            window -> {
              if (down.get()) {
                throw new IllegalStateException("Not yet");
              }
              return String.valueOf(window.value().size());
            })
        .onFailure(
            OnFailure.deadLetter().afterRetries(2, Duration.ofMillis(1), Duration.ofMillis(1)))
        .write(ROWS);
    Simulation simulation =
        Simulation.withoutFaults().partitions(1).set("max.request.size", 6_000).start(pipeline);
    for (int n = 0; n < 50; n++) {
      simulation.send(EVENTS, "k", new Event(START, LONG));
    }
    simulation.send(EVENTS, "k", new Event(START + 120_000, "later"));

    assertThatThrownBy(() -> Timed.rows(simulation))
        .hasMessageContainingAll("Not yet", "policy cannot be applied", "the limit for topic");

    down.set(false);
    assertThat(Timed.rows(simulation.restart())).containsExactly("50");
  }
}
