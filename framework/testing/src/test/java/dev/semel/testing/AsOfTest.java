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
import dev.semel.Json;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.testing.Timed.Event;
import dev.semel.window.EventTime;
import dev.semel.window.Join;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The table of a join as of a time drops no row, and holds its stream back no longer than it must.
 */
class AsOfTest {
  private static Pipeline joining(EventTime<Event> tableTime, boolean shuffled) {
    Pipeline pipeline = Pipeline.named("job");
    var table = pipeline.read(OTHERS, tableTime);
    if (shuffled) {
      table =
          table
              .mapAsync(
                  Async.named("enrich"), call -> CompletableFuture.completedFuture(call.value()))
              .shuffle(Topic.json("placed", Event.class));
    }
    pipeline
        .read(EVENTS, TIME)
        .leftJoin(table, Join.asOf("tier"), (order, row) -> row == null ? "none" : row.text())
        .write(ROWS);
    return pipeline;
  }

  private static void write(Simulation simulation, String time, String tier) {
    simulation.send(
        OTHERS,
        new ProducerRecord<>(
            "others", null, at(time), "k", tier == null ? null : new Event(at(time), tier)));
  }

  private static void order(Simulation simulation, String... times) {
    Stream.of(times).forEach(time -> simulation.send(EVENTS, "k", event(time)));
  }

  @SimulatedTest(faultSchedules = 5)
  void everyRowOfASnapshotMatches(Simulation simulation) {
    assertSnapshotMatches(simulation, false);
  }

  @SimulatedTest(faultSchedules = 10)
  void alsoBehindACallAndAShuffle(Simulation simulation) {
    assertSnapshotMatches(simulation, true);
  }

  @SimulatedTest
  void aRowThatAJoinHasMadeIsAwaitedWhileItsCallIsRetried(Simulation simulation) {
    var parts = Topic.json("parts", Event.class);
    AtomicInteger calls = new AtomicInteger();
    Pipeline pipeline = Pipeline.named("job");
    var table =
        pipeline
            .read(OTHERS, TIME)
            .join(pipeline.read(parts, TIME), Join.ever("both"), (row, part) -> row)
            .withSerde(Json.serde(Event.class))
            .mapBlocking(
                Async.named("enrich"),
                call -> calls.incrementAndGet() < 3 ? List.<Event>of().get(0) : call.value())
            .onFailure(
                OnFailure.stop().afterRetries(2, Duration.ofSeconds(5), Duration.ofSeconds(5)))
            .shuffle(Topic.json("placed", Event.class));
    pipeline
        .read(EVENTS, TIME)
        .leftJoin(table, Join.asOf("tier"), (order, row) -> row == null ? "none" : row.text())
        .write(ROWS);
    simulation.partitions(1).start(pipeline).send(parts, "k", event("09:00:00"));
    write(simulation, "09:00:00", "gold");
    order(simulation, "10:00:00", "10:01:00");
    assertThat(rows(simulation)).containsExactly("gold");
  }

  private static void assertSnapshotMatches(Simulation simulation, boolean shuffled) {
    simulation.partitions(2).start(joining(TIME, shuffled));
    for (int n = 0; n < 100; n++) {
      simulation.send(EVENTS, "k" + n, event("10:00:00"));
    }
    Random random = new Random(7);
    for (int n = 0; n < 100; n++) {
      simulation.send(
          OTHERS, "k" + n, new Event(at("09:00:00") - 60_000L * random.nextInt(500_000), "gold"));
    }
    for (int n = 0; n < 100; n++) {
      simulation.send(EVENTS, "k" + n, event("10:00:01"));
    }
    assertThat(rows(simulation)).hasSize(100).containsOnly("gold");
  }

  @ParameterizedTest
  @CsvSource({"false, false", "true, false", "false, true", "true, true"})
  void aTombstoneDeletesAtItsTimestamp(boolean live, boolean shuffled) {
    var simulation = Simulation.withoutFaults().partitions(1).start(joining(TIME, shuffled));
    for (int n = 0; n < 3; n++) {
      write(simulation, "10:" + n + "0:00", n == 0 ? "gold" : n == 1 ? null : "silver");
      order(simulation, "10:" + n + "5:00");
      if (live) {
        simulation.advance(Duration.ZERO);
      }
    }
    assertThat(rows(simulation.endInput())).containsExactly("gold", "none", "silver");
  }

  @SimulatedTest(faultSchedules = 5)
  void aTombstoneStaysBetweenItsKeysRows(Simulation simulation) {
    simulation.partitions(1).start(joining(TIME, false));
    write(simulation, "10:00:00", "gold");
    simulation.send(OTHERS, "k", null);
    write(simulation, "10:10:00", "silver");
    write(simulation, "10:20:00", "bronze");
    write(simulation, "10:15:00", null);
    order(simulation, "10:05:00", "10:17:00", "10:25:00");
    assertThat(rows(simulation.endInput())).containsExactly("gold", "silver", "none");
  }

  @SimulatedTest(faultSchedules = 5)
  void aRowThatIsWrittenAgainJustAfterItsDeletionExists(Simulation simulation) {
    simulation.partitions(1).start(joining(TIME.disorder(Duration.ofMinutes(1)), false));
    simulation.send(OTHERS, "other", event("10:00:30"));
    write(simulation, "10:00:00", "gold");
    write(simulation, "10:00:10", null);
    write(simulation, "10:00:10", "silver");
    order(simulation, "10:05:00");
    assertThat(rows(simulation.endInput())).containsExactly("silver");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anOlderVersionThatIsRestoredAfterADeletionIsTheRow(boolean live) {
    var simulation = Simulation.withoutFaults().partitions(1).start(joining(TIME, false));
    write(simulation, "10:00:00", "gold");
    write(simulation, "10:10:00", null);
    order(simulation, "10:20:00");
    if (live) {
      simulation.advance(Duration.ZERO);
    }
    write(simulation, "09:00:00", "bronze");
    assertThat(rows(simulation.endInput())).containsExactly("bronze");
  }

  @SimulatedTest
  void aTombstoneAtTheStartOfABackfillStaysBeforeItsRows(Simulation simulation) {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(OTHERS, TIME)
        .sortByTime("sorted")
        .map(row -> row == null ? "deleted" : row.text())
        .write(ROWS);
    simulation.start(pipeline).send(OTHERS, "k", null).send(OTHERS, "k", event("10:00:00"));
    assertThat(rows(simulation.endInput())).containsExactly("deleted", "10:00:00");
  }

  @SimulatedTest
  void aPartitionThatStartsWithATombstoneOpensNoWindowInTheYearOne(Simulation simulation) {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(OTHERS, TIME)
        .window("count", MINUTES, Aggregate.count())
        .map(window -> window.start().toString())
        .write(ROWS);
    write(simulation.start(pipeline), "10:00:10", null);
    write(simulation, "10:00:20", "gold");
    assertThat(rows(simulation.endInput())).containsExactly("2024-12-31T10:00:00Z");
  }

  @SimulatedTest(faultSchedules = 5)
  void aRowBehindTheWatermarkAppliesUnlessItsKeyHasANewerOne(Simulation simulation) {
    write(simulation.partitions(1).start(joining(TIME, false)), "09:00:00", "gold");
    order(simulation, "10:00:00", "10:01:00");
    assertThat(rows(simulation)).containsExactly("gold");
    write(simulation, "09:30:00", "silver");
    write(simulation, "08:00:00", "bronze");
    order(simulation, "10:02:00");
    assertThat(rows(simulation)).containsExactly("gold", "silver");
  }

  @SimulatedTest
  void anEmptyTableIsWaitedForLikeASilentPartition(Simulation simulation) {
    order(simulation.partitions(1).start(joining(TIME, false)), "10:00:00", "10:01:00");
    assertThat(rows(simulation.advance(Duration.ofMinutes(4)))).isEmpty();
    assertThat(rows(simulation.advance(Duration.ofMinutes(1)))).containsExactly("none");
  }

  @SimulatedTest
  void aTableThatIsNeverIdleGoesByItsOwnRows(Simulation simulation) {
    simulation
        .partitions(1)
        .start(joining(TIME.idleAfter(ChronoUnit.FOREVER.getDuration()), false));
    write(simulation, "09:55:00", "gold");
    order(simulation, "10:00:00", "10:01:00");
    assertThat(rows(simulation.advance(Duration.ofDays(1)))).isEmpty();
    write(simulation, "10:00:30", "silver");
    assertThat(rows(simulation)).containsExactly("gold");
  }
}
