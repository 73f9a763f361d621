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
import static dev.semel.testing.Timed.send;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.internal.commit.StatusFields;
import dev.semel.internal.metrics.Wait;
import dev.semel.internal.sim.kafka.Committed;
import dev.semel.testing.Timed.Event;
import dev.semel.window.EventTime;
import dev.semel.window.Join;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** The committed offsets say what event time waits for, how much waits, and how much was late. */
class WaitsTest {
  /** Leaves out when the next work is due, which has a test of its own. */
  private static List<String> waits(Simulation simulation) {
    return texts(simulation).stream()
        .map(text -> text.replaceFirst(" The next work is due at \\S+", ""))
        .toList();
  }

  private static List<String> texts(Simulation simulation) {
    simulation.advance(Duration.ZERO).simulator().settle();
    return Committed.waits(simulation.simulator()).stream().map(Wait::text).toList();
  }

  private static void assertWaits(Simulation simulation, String start, String end) {
    assertThat(waits(simulation))
        .singleElement()
        .asString()
        .startsWith("Event time waits for " + start)
        .endsWith(end);
  }

  @SimulatedTest(faultSchedules = 3)
  void itSaysUntilWhenTheFirstWindowWaits(Simulation simulation) {
    simulation.partitions(3).start(counting(TIME));
    send(simulation, 0, at("10:00:10"));
    send(simulation, 0, at("10:05:00"));

    assertThat(texts(simulation))
        .singleElement()
        .asString()
        .endsWith(" The next work is due at 2024-12-31T10:00:59.999Z. 2 windows wait on disk.");
  }

  @SimulatedTest(faultSchedules = 3)
  void aWindowBehindAShuffleNamesTheSourcesPartition(Simulation simulation) {
    simulation.partitions(3).start(counting(TIME));
    assertThat(waits(simulation)).isEmpty();

    send(simulation, 0, at("10:00:00"));
    send(simulation, 0, at("10:01:00"));
    assertThat(waits(simulation))
        .containsExactly(
            "Event time waits for events-1 and events-2. They have had no record. A silent partition"
                + " follows the active ones of its topic after 5 minutes, and the time of a silent"
                + " topic stands still without EventTime.idleAfter. 2 windows wait on disk.");

    send(simulation, 1, at("10:01:20"));
    send(simulation, 2, at("10:01:10"));
    assertWaits(
        simulation,
        "events-0. It has no further record, with the watermark at 2024-12-31T10:01:00Z.",
        " 1 window waits on disk.");

    assertWaits(simulation.restart(), "events-0.", " 1 window waits on disk.");
    simulation.endInput().simulator().settle();
    assertThat(Committed.waits(simulation.simulator())).isEmpty();
  }

  @SimulatedTest(faultSchedules = 3)
  void eachStepNamesItsOwnSlowestInput(Simulation simulation) {
    Pipeline pipeline = Pipeline.named("job");
    var events = pipeline.read(EVENTS, TIME);
    events.merge(pipeline.read(OTHERS, TIME)).sortByTime("both").map(Event::text).write(ROWS);
    events.window("own", MINUTES, Aggregate.count()).map(Timed::row).write(ROWS);
    simulation.partitions(1).start(pipeline);
    List.of("10:00:00", "10:01:00", "10:02:00")
        .forEach(time -> simulation.send(EVENTS, "k", event(time)));

    assertThat(waits(simulation))
        .satisfiesExactly(
            own -> assertThat(own).contains("for events-0.").endsWith(" 1 window waits on disk."),
            both ->
                assertThat(both)
                    .isEqualTo(
                        "Event time waits for others-0. The topic has had no record. 3 records wait on disk."));
  }

  @SimulatedTest(faultSchedules = 3)
  void timestampsThatHoldTheWatermarkAreNamed(Simulation simulation) {
    simulation.partitions(1).start(counting(TIME));
    for (String time : List.of("10:00:00", "10:05:00")) {
      simulation.send(EVENTS, new ProducerRecord<>("events", 0, at("09:00:00"), "k", event(time)));
    }
    assertWaits(
        simulation,
        "events-0. It has no further record, with the watermark at 2024-12-31T09:00:00Z. The last"
            + " ones' event times are ahead of their Kafka timestamps",
        " 2 windows wait on disk.");

    simulation.send(EVENTS, "k", event("10:06:00"));
    assertWaits(simulation, "events-0. It has no further record", " 1 window waits on disk.");
  }

  @SimulatedTest(faultSchedules = 3)
  void aCancelledTimerDoesNotCount(Simulation simulation) {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(EVENTS, TIME.idleAfter(Duration.ofSeconds(90)))
        .<String>processWithTimers(
            "reminders",
            (message, context) -> {
              long due = at(message.value().text().substring(1));
              if (message.value().text().startsWith("+")) {
                context.setEventTimer(due);
              } else {
                context.cancelEventTimer(due);
              }
            },
            (timer, context) -> context.emit("due"))
        .write(ROWS);
    simulation.partitions(1).start(pipeline);
    List.of("+10:01:00", "+10:02:00", "-10:02:00", "+10:03:00", "-10:03:00", "+10:03:00")
        .forEach(order -> simulation.send(EVENTS, "k", new Event(at("10:00:00"), order)));
    assertWaits(simulation, "events-0.", "or the clock, after 90 seconds. 2 timers wait on disk.");

    simulation.send(EVENTS, "k", new Event(at("10:04:00"), "+10:09:00"));
    assertWaits(simulation, "events-0.", " 1 timer waits on disk.");
  }

  private static Pipeline joiningThenCounting(EventTime<Event> tableTime) {
    Pipeline pipeline = Pipeline.named("job");
    var table = pipeline.read(OTHERS, tableTime).shuffle(Topic.json("placed", Event.class));
    pipeline
        .read(EVENTS, TIME)
        .leftJoin(table, Join.asOf("tier"), (order, row) -> order)
        .shuffle(Topic.json("joined", Event.class))
        .window("count", MINUTES, Aggregate.count())
        .map(Timed::row)
        .write(ROWS);
    return pipeline;
  }

  @SimulatedTest(faultSchedules = 3)
  void aTableIsNamedWhileItIsEmptyAndNotOnceItIsCaughtUp(Simulation simulation) {
    simulation
        .partitions(1)
        .start(joiningThenCounting(TIME))
        .send(EVENTS, "k", event("10:00:00"))
        .send(EVENTS, "k", event("10:00:30"));
    assertWaits(
        simulation,
        "others-0. A join's table is empty, and is waited for, for 5 minutes.",
        " 2 records wait on disk.");

    simulation.send(OTHERS, "k", event("01:00:00"));
    assertWaits(simulation, "events-0.", " 1 record and 1 window wait on disk.");
  }

  @SimulatedTest
  void anEmptyTableIsNotNamedOnceItFollowsItsStream(Simulation simulation) {
    simulation
        .partitions(1)
        .start(joiningThenCounting(TIME.disorder(Duration.ofHours(1))))
        .send(EVENTS, "k", event("10:00:00"))
        .advance(Duration.ofMinutes(6));

    assertWaits(simulation, "events-0.", " 1 record waits on disk.");
  }

  @SimulatedTest
  void aTableIsNamedUntilItIsReadToItsEnd(Simulation simulation) {
    simulation
        .partitions(1)
        .start(joiningThenCounting(TIME))
        .send(EVENTS, "k", event("10:00:00"))
        .advance(Duration.ZERO);
    simulation.simulator().kafka().logs("others").get(0).append(0, null, null, null);

    assertThat(Committed.waits(simulation.simulator()))
        .map(Wait::text)
        .containsExactly(
            "Event time waits for others-0. A join's table is not yet read to its end. The next work is due at 2024-12-31T10:00:00Z. 1 record waits on disk.");
  }

  @SimulatedTest
  void aTableThatMayNotFollowItsStreamIsNamed(Simulation simulation) {
    simulation
        .partitions(1)
        .start(joiningThenCounting(TIME.idleAfter(ChronoUnit.FOREVER.getDuration())))
        .send(OTHERS, "k", event("01:00:00"))
        .send(EVENTS, "k", event("10:00:00"));

    assertWaits(simulation, "others-0.", "own records move its time. 1 record waits on disk.");
  }

  @SimulatedTest(faultSchedules = 5)
  void eachLateRecordCountsOnceWhateverFails(Simulation simulation) {
    simulation.partitions(1).start(counting(TIME));
    send(simulation, 0, at("10:05:00"));
    for (int round = 0; round < 3; round++) {
      for (int i = 0; i < 20; i++) {
        send(simulation, 0, at("10:00:00") + i);
      }
      simulation.restart();
    }

    assertThat(simulation.records(LATE)).hasSize(60);
    var offset =
        Committed.offsetOf(simulation.simulator(), new TopicPartition("job--by-key-shuffle", 0));
    assertThat(StatusFields.of(offset, List.of("job-late", "other")).late())
        .isEqualTo(Map.of("job-late", 60L));
  }
}
