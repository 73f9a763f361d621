package dev.semel.testing;

import static dev.semel.testing.Timed.EVENTS;
import static dev.semel.testing.Timed.LATE;
import static dev.semel.testing.Timed.MINUTES;
import static dev.semel.testing.Timed.OTHERS;
import static dev.semel.testing.Timed.ROWS;
import static dev.semel.testing.Timed.TIME;
import static dev.semel.testing.Timed.at;
import static dev.semel.testing.Timed.counting;
import static dev.semel.testing.Timed.event;
import static dev.semel.testing.Timed.rows;
import static dev.semel.testing.Timed.total;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Aggregate;
import dev.semel.Json;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.testing.Timed.Event;
import dev.semel.window.Join;
import dev.semel.window.Windows;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A record is late only for a step that can no longer take it, and is then kept. */
class LatenessTest {
  private final Pipeline pipeline = Pipeline.named("job");

  private static void sendAll(Simulation simulation, String... times) {
    Stream.of(times).forEach(time -> simulation.send(EVENTS, "k", event(time)));
  }

  private static List<String> late(Simulation simulation) {
    return simulation.records(LATE).stream().map(record -> record.value().text()).toList();
  }

  private static String header(ConsumerRecord<?, ?> record, String name) {
    return new String(record.headers().lastHeader(name).value(), UTF_8);
  }

  @SimulatedTest(faultSchedules = 5)
  void everyStepThatCanStillTakeARecordDoes(Simulation simulation) {
    var payments =
        pipeline
            .read(EVENTS, TIME.disorder(Duration.ofSeconds(30)))
            .map(payment -> Long.parseLong(payment.text()));
    payments.map(cents -> "archive " + cents).write(ROWS);
    payments
        .aggregate("balance", Aggregate.sum(cents -> cents))
        .map(sum -> "balance " + sum)
        .write(ROWS);
    payments
        .window("hour", Windows.tumbling(Duration.ofHours(1)), Aggregate.sum(cents -> cents))
        .map(hour -> "hour " + hour.value())
        .write(ROWS);
    simulation
        .start(pipeline)
        .send(EVENTS, "k", new Event(at("10:30:00"), "1"))
        .send(EVENTS, "k", new Event(at("10:29:20"), "100"));
    assertThat(rows(simulation.endInput()))
        .containsExactly("archive 1", "balance 1", "archive 100", "balance 101", "hour 101");
  }

  @SimulatedTest(faultSchedules = 10)
  void aRecordWhoseWindowHasClosedIsKeptOnce(Simulation simulation) {
    sendAll(simulation.start(counting(TIME)), "10:00:10", "10:01:30", "10:00:20", "10:01:10");
    assertThat(rows(simulation.endInput())).containsExactly("10:00 1", "10:01 2");
    assertThat(late(simulation)).containsExactly("10:00:20");
    var record = simulation.records(LATE).get(0);
    assertThat(record.key()).isEqualTo("k");
    assertThat(header(record, "semel.step")).startsWith("window");
    assertThat(header(record, "semel.reason")).isEqualTo("late");
    assertThat(header(record, "semel.event-time")).isEqualTo("" + at("10:00:20"));
  }

  @SimulatedTest(faultSchedules = 5)
  void itIsKeptAsItWasReadOnceForEachStepThatRefusesIt(Simulation simulation) {
    var twice =
        pipeline
            .read(EVENTS, TIME)
            .flatMap(event -> List.of("a", "b"))
            .withSerde(Json.serde(String.class));
    twice.window("count", MINUTES, Aggregate.count()).map(Timed::row).write(ROWS);
    twice.sortByTime("sorted").named("the sort").write(ROWS);
    sendAll(simulation.start(pipeline), "10:05:00", "10:00:00");
    assertThat(late(simulation)).containsExactly("10:00:00", "10:00:00");
    assertThat(header(simulation.records(LATE).get(1), "semel.step")).isEqualTo("the sort");
  }

  @SimulatedTest(faultSchedules = 10)
  void itCountsInThoseOfItsWindowsThatAreOpen(Simulation simulation) {
    pipeline
        .read(EVENTS, TIME)
        .window(
            "count",
            Windows.hopping(Duration.ofMinutes(3), Duration.ofMinutes(1)),
            Aggregate.count())
        .map(Timed::row)
        .write(ROWS);
    simulation
        .partitions(1)
        .start(pipeline)
        .send(EVENTS, "k", event("10:01:00"))
        .send(EVENTS, "other", event("10:02:30"));
    simulation.records(ROWS);
    simulation
        .send(EVENTS, "k", event("10:00:10"))
        .send(EVENTS, "new", event("10:01:10"))
        .endInput();
    assertThat(simulation.values(ROWS, "k")).containsExactly("09:59 1", "10:00 2", "10:01 1");
    assertThat(simulation.values(ROWS, "new")).containsExactly("10:00 1", "10:01 1");
    assertThat(late(simulation)).containsExactly("10:00:10", "10:01:10");
  }

  @SimulatedTest(faultSchedules = 5)
  void deduplicationJudgesARecordUpToAPeriodBehind(Simulation simulation) {
    pipeline
        .read(EVENTS, TIME)
        .deduplicate("seen", Event::text, Duration.ofMinutes(1))
        .map(Event::text)
        .write(ROWS);
    simulation
        .partitions(1)
        .start(pipeline)
        .send(EVENTS, "k", new Event(at("10:00:00"), "a"))
        .send(EVENTS, "k", new Event(at("10:01:50"), "b"))
        .records(ROWS);
    simulation
        .send(EVENTS, "k", new Event(at("10:00:55"), "a"))
        .send(EVENTS, "k", new Event(at("10:00:55"), "c"))
        .send(EVENTS, "k", new Event(at("10:00:50"), "d"));
    assertThat(rows(simulation)).containsExactly("a", "b", "c");
    assertThat(late(simulation)).containsExactly("d");
  }

  @SimulatedTest(faultSchedules = 10)
  void anUnmatchedRecordKeepsItsTime(Simulation simulation) {
    var unpaid =
        pipeline
            .read(EVENTS, TIME)
            .leftJoin(
                pipeline.read(OTHERS, TIME),
                Join.within("paid", Duration.ZERO, Duration.ofMinutes(15)),
                (order, payment) -> "x");
    unpaid.window("here", MINUTES, Aggregate.count()).map(Timed::row).write(ROWS);
    unpaid
        .shuffle(Topic.json("again", String.class))
        .window("there", MINUTES, Aggregate.count())
        .map(Timed::row)
        .write(ROWS);
    simulation.partitions(1).start(pipeline);
    for (String time : List.of("23:00:00", "23:08:00", "23:15:30", "23:16:00")) {
      simulation.send(EVENTS, "k", event(time)).send(OTHERS, "other", event(time)).records(ROWS);
    }
    assertThat(rows(simulation)).containsExactly("23:00 1", "23:00 1");
    assertThat(total(simulation)).isEqualTo(8);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPairWithNoBoundIsAsLateWhicheverSideCameFirst(boolean lateSideFirst) {
    pipeline
        .read(EVENTS, TIME)
        .join(pipeline.read(OTHERS, TIME), Join.ever("all"), (one, other) -> "x")
        .window("count", MINUTES, Aggregate.count())
        .map(Timed::row)
        .write(ROWS);
    var simulation =
        Simulation.withoutFaults()
            .partitions(1)
            .start(pipeline)
            .send(EVENTS, "other", event("10:05:00"));
    for (var topic : lateSideFirst ? List.of(EVENTS, OTHERS) : List.of(OTHERS, EVENTS)) {
      simulation.send(topic, "k", event("10:00:00")).records(ROWS);
    }
    assertThat(rows(simulation.endInput())).isEmpty();
    assertThat(late(simulation)).containsExactly("10:00:00");
  }

  private static Pipeline countingWith(boolean others) {
    Pipeline version = Pipeline.named("job");
    var events = version.read(EVENTS, TIME);
    var both = events.merge(version.read(OTHERS, TIME));
    both.aggregate("all", Aggregate.count());
    (others ? both : events)
        .window("count", MINUTES, Aggregate.count())
        .map(Timed::row)
        .write(ROWS);
    return version;
  }

  @SimulatedTest(faultSchedules = 3)
  void aSlowerInputThatAnUpgradeLeadsToAWindowDoesNotOpenItAgain(Simulation simulation) {
    sendAll(simulation.partitions(1).start(countingWith(false)), "10:00:10", "10:02:00");
    simulation.send(OTHERS, "k", event("09:59:00")).deploy(countingWith(true));
    simulation.send(OTHERS, "k", event("10:00:20")).send(OTHERS, "k", event("10:02:20"));
    assertThat(rows(simulation.endInput())).containsExactly("10:00 1", "10:02 2");
    assertThat(late(simulation)).containsExactly("10:00:20");
  }

  @Test
  void aPipelineCannotReadItsOwnLateRecords() {
    pipeline.read(LATE, TIME).window("count", MINUTES, Aggregate.count());
    assertThatThrownBy(() -> Simulation.withoutFaults().start(pipeline))
        .hasMessageContainingAll("job-late", "setAsideTo");
  }
}
