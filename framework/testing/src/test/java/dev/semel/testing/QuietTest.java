package dev.semel.testing;

import static dev.semel.testing.Timed.EVENTS;
import static dev.semel.testing.Timed.MINUTES;
import static dev.semel.testing.Timed.NOW;
import static dev.semel.testing.Timed.OTHERS;
import static dev.semel.testing.Timed.ROWS;
import static dev.semel.testing.Timed.TIME;
import static dev.semel.testing.Timed.rows;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Flow;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.sim.Simulator;
import dev.semel.internal.sim.kafka.Committed;
import dev.semel.internal.sim.kafka.ModelLog;
import dev.semel.testing.Timed.Event;
import dev.semel.window.EventTime;
import dev.semel.window.Join;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** What a pipeline with little or no input costs its cluster, and that its time still moves. */
class QuietTest {
  private static final Duration SECOND = Duration.ofSeconds(1);
  private static final EventTime<Event> IDLING = TIME.idleAfter(Duration.ofSeconds(2));
  private static final Topic<String, String> NAMES = Topic.json("names", String.class);

  /** The offsets of the shuffles count the transactions' markers as well as the records. */
  private record Work(long shuffleOffsets, long commits) {
    static Work soFar(Simulation simulation) {
      Simulator simulator = simulation.simulator();
      simulator.settle();
      return new Work(
          logs(simulator, simulator.plan().shuffleTopics()).stream()
              .mapToLong(ModelLog::highWatermark)
              .sum(),
          logs(simulator, simulator.plan().inputs()).stream()
              .map(log -> Committed.offsetOf(simulator, log.partition()).metadata())
              .mapToLong(stamp -> requireNonNull(Stamp.decode(stamp)).epoch())
              .max()
              .orElseThrow());
    }

    private static List<ModelLog> logs(Simulator simulator, List<String> topics) {
      return topics.stream().flatMap(topic -> simulator.kafka().logs(topic).stream()).toList();
    }

    static Work during(Simulation simulation, Runnable what) {
      Work before = soFar(simulation);
      what.run();
      Work after = soFar(simulation);
      return new Work(after.shuffleOffsets - before.shuffleOffsets, after.commits - before.commits);
    }
  }

  private static Flow<String, Event> shuffledTwice(Flow<String, Event> events) {
    return events
        .shuffle(Topic.json("first", Event.class))
        .keyBy(Event::text)
        .shuffle(Topic.json("second", Event.class));
  }

  private static Pipeline counting(EventTime<Event> time) {
    Pipeline pipeline = Pipeline.named("job");
    shuffledTwice(pipeline.read(EVENTS, time))
        .window("count", MINUTES, Aggregate.count())
        .map(Timed::row)
        .write(ROWS);
    return pipeline;
  }

  private static void pass(Simulation simulation, int seconds) {
    for (int second = 0; second < seconds; second++) {
      simulation.advance(SECOND);
    }
  }

  @Test
  void anIdlePipelineWritesNothingToItsShufflesAndSeldomCommits() {
    var simulation = Simulation.withoutFaults().partitions(64).start(counting(IDLING));
    simulation.send(EVENTS, "k", new Event(NOW - 1_000, "a"));
    pass(simulation, 5);
    assertThat(rows(simulation)).containsExactly("23:59 1");

    Work work = Work.during(simulation, () -> pass(simulation, 20));

    assertThat(work.shuffleOffsets).isZero();
    // Each of the three stages commits a step of the clock every ten seconds.
    assertThat(work.commits).isBetween(1L, 2 * 3L);
  }

  @Test
  void aTrickleCostsAFewRecordsForEachOfItsOwn() {
    var simulation = Simulation.withoutFaults().partitions(64).start(counting(IDLING));
    simulation.send(EVENTS, "k", new Event(NOW - 60_000, "a"));
    pass(simulation, 3);

    Work work =
        Work.during(
            simulation,
            () -> {
              for (int second = 3; second < 23; second++) {
                simulation
                    .send(EVENTS, "k" + second, new Event(NOW + 1_000L * second, "t" + second))
                    .advance(SECOND);
              }
            });

    assertThat(work.shuffleOffsets).isLessThan(20 * 16);
    assertThat(work.commits).isLessThan(20 * 16);
    assertThat(rows(simulation.advance(Duration.ofMinutes(1))))
        .filteredOn("00:00 1"::equals)
        .hasSize(20);
  }

  @Test
  void soDoesOneThatUnusedPartitionsFollow() {
    var simulation = Simulation.withoutFaults().partitions(32).start(counting(TIME));
    for (int minute = 0; minute < 6; minute++) {
      Timed.send(simulation, 0, NOW + 60_000L * minute);
      simulation.advance(Duration.ofMinutes(1));
    }

    Work work =
        Work.during(
            simulation,
            () -> {
              for (int minute = 6; minute < 16; minute++) {
                Timed.send(simulation, 0, NOW + 60_000L * minute);
                assertThat(rows(simulation)).hasSize(minute);
                simulation.advance(Duration.ofMinutes(1));
              }
            });

    assertThat(work.shuffleOffsets).isLessThan(10 * 16);
  }

  @Test
  void partitionsThatAreWaitedForShareTheirCommits() {
    var simulation = Simulation.withoutFaults().partitions(16).start(counting(TIME));
    for (int partition = 0; partition < 10; partition++) {
      Timed.send(simulation, partition, NOW + 1_000L * partition);
      simulation.advance(SECOND);
    }

    assertThat(Work.during(simulation, () -> pass(simulation, 30)).commits).isBetween(1L, 3L);
  }

  @SimulatedTest(faultSchedules = 3)
  void aWindowClosesInTheSecondThatItIsDue(Simulation simulation) {
    simulation.partitions(5).start(counting(IDLING));
    simulation.send(EVENTS, "k", new Event(NOW - 3_500, "a"));

    pass(simulation, 5);
    assertThat(rows(simulation)).isEmpty();

    assertThat(rows(simulation.advance(SECOND))).containsExactly("23:59 1");
  }

  @Test
  void joinsLookupsAndTimersAreQuietUntilSomethingIsDue() {
    Pipeline pipeline = Pipeline.named("job");
    var table = pipeline.read(OTHERS, IDLING).shuffle(Topic.json("table", Event.class));
    shuffledTwice(pipeline.read(EVENTS, IDLING))
        .leftJoin(table, Join.asOf("row"), (event, row) -> row == null ? "none" : row.text())
        .lookup(NAMES, text -> text, (text, name) -> name)
        .<String>processWithTimers(
            "reminder",
            (message, context) -> context.setEventTimer(message.eventTimeMillis() + 33_500),
            (timer, context) -> context.emit("due"))
        .write(ROWS);
    var simulation = Simulation.withoutFaults().partitions(16).start(pipeline);
    simulation
        .send(NAMES, "gold", "Gold")
        .send(OTHERS, "a", new Event(NOW - 5_000, "gold"))
        .send(EVENTS, new ProducerRecord<>("events", "k", new Event(NOW, "a")));
    pass(simulation, 5);

    Work work = Work.during(simulation, () -> pass(simulation, 30));

    assertThat(work.shuffleOffsets).isZero();
    assertThat(work.commits).isBetween(1L, 3 * 6L);
    assertThat(rows(simulation)).isEmpty();
    assertThat(rows(simulation.advance(SECOND))).containsExactly("due");
  }
}
