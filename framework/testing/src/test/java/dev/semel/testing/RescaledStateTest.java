package dev.semel.testing;

import static dev.semel.testing.Timed.EVENTS;
import static dev.semel.testing.Timed.OTHERS;
import static dev.semel.testing.Timed.ROWS;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Flow;
import dev.semel.Json;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.internal.sim.Rescaler;
import dev.semel.testing.Timed.Event;
import dev.semel.window.Join;
import dev.semel.window.Windows;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** State that a task lays out for all its keys, at sizes that random pipelines do not reach. */
class RescaledStateTest {
  private static final long START = Timed.at("01:00:00");
  private static final String LONG = "x".repeat(1_500);
  private static final Topic<String, Event> BY_KEY = Topic.json("by-key", Event.class);
  private static final int KEYS = 6;
  private static final int ROUNDS = 4;

  /** Two sets of ids and a list, each of which outgrows its entry. */
  private static final Aggregate<Event, String> LARGE =
      Aggregate.distinctCount(Event::text)
          .and(Aggregate.count(), (ids, count) -> ids + "/" + count)
          .and(
              Aggregate.allGreatest((Event event) -> 0, Json.serde(Event.class))
                  .and(
                      Aggregate.distinctCount(event -> event.text() + event.millis()),
                      (values, ids) -> values.size() + "/" + ids),
              (first, second) -> first + " " + second);

  private static Flow<String, Event> shuffled(Pipeline pipeline) {
    return pipeline.read(EVENTS, Timed.TIME).shuffle(BY_KEY);
  }

  private static Named<Consumer<Pipeline>> windows(String name, Windows windows) {
    return Named.of(
        name,
        pipeline ->
            shuffled(pipeline)
                .window("all", windows, LARGE)
                .map(window -> window.end() + " " + window.value())
                .write(ROWS));
  }

  static Stream<Named<Consumer<Pipeline>>> pagedSteps() {
    return Stream.of(
        Named.of("running", pipeline -> shuffled(pipeline).aggregate("all", LARGE).write(ROWS)),
        windows("tumbling", Windows.tumbling(ofSeconds(25))),
        windows("hopping", Windows.hopping(ofSeconds(30), ofSeconds(10))),
        windows("hopping in many frames", Windows.hopping(ofSeconds(40), ofSeconds(1))),
        windows("sliding", Windows.sliding(ofSeconds(25))),
        windows("sessions", Windows.sessions(ofSeconds(15))));
  }

  @ParameterizedTest
  @MethodSource("pagedSteps")
  void pagesFollowTheirKeys(Consumer<Pipeline> steps) {
    Simulation rescaled =
        assertSameAsWithoutRescales(
            steps,
            (simulation, round) -> {
              for (int n = 0; n < 40 * KEYS; n++) {
                // Each key has its own number of ids, so a page with the wrong key shows.
                int key = n % KEYS;
                simulation.send(
                    EVENTS,
                    "k" + key,
                    new Event(START + round * 10_000L, (round * 7 + n / KEYS) % (30 + key) + LONG));
              }
            });

    assertThat(Stored.by(rescaled).largest()).isLessThan(100_000);
  }

  @Test
  void olderSessionsKeepTheirPages() {
    assertSameAsWithoutRescales(
        pipeline ->
            pipeline
                .read(EVENTS, Timed.TIME.disorder(Duration.ofHours(1)))
                .shuffle(BY_KEY)
                .window("all", Windows.sessions(ofSeconds(1)), LARGE)
                .map(window -> window.start() + " " + window.value())
                .write(ROWS),
        (simulation, round) -> {
          for (int key = 0; key < KEYS; key++) {
            for (int n = 0; n < 30 + key; n++) {
              simulation.send(EVENTS, "k" + key, new Event(START, round + ":" + n + LONG));
            }
            for (int session = 1; session <= 70; session++) {
              simulation.send(
                  EVENTS, "k" + key, new Event(START + session * 10_000L + round, "short"));
            }
          }
        });
  }

  @Test
  void theLogsOfAJoinAreSplitByKey() {
    assertSameAsWithoutRescales(
        pipeline ->
            shuffled(pipeline)
                .outerJoin(
                    pipeline
                        .read(OTHERS, Timed.TIME)
                        .shuffle(Topic.json("others-by-key", Event.class)),
                    Join.within("pairs", ofSeconds(15), ofSeconds(15)),
                    (left, right) ->
                        (left == null ? null : left.millis())
                            + " "
                            + (right == null ? null : right.millis()))
                .write(ROWS),
        (simulation, round) -> {
          for (int n = 0; n < 300; n++) {
            // Those of more than a segment go to the buckets.
            Event event =
                new Event(START + round * 10_000L + n, n % 50 == 0 ? LONG + LONG : "x".repeat(n));
            simulation.send((n + round) % 3 == 0 ? OTHERS : EVENTS, "k" + n, event);
          }
        });
  }

  @Test
  void timersOfOneKeyAndTimeKeepTheirOrder() {
    BiConsumer<Simulation, Integer> input =
        (simulation, round) -> {
          for (int n = 0; n < 400; n++) {
            simulation.send(EVENTS, "k" + n % KEYS, new Event(START + n % 5, round + ":" + n));
          }
        };
    Consumer<Pipeline> steps =
        pipeline ->
            pipeline
                .read(EVENTS, Timed.TIME.disorder(ofSeconds(10)))
                .shuffle(BY_KEY)
                .sortByTime("sorted")
                .map(Event::text)
                .write(ROWS);

    List<String> sorted = assertSameAsWithoutRescales(steps, input).values(ROWS, "k1");

    assertThat(sorted).hasSize(268).isEqualTo(run(steps, input, false).values(ROWS, "k1"));
  }

  @Test
  void aRowThatManyReferToReachesThemAll() {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .table(EVENTS)
        .shuffle(BY_KEY)
        .joinOn(
            "named",
            pipeline.table(OTHERS),
            Event::text,
            (left, right) -> right.millis() + " " + right.text().length())
        .write(ROWS);
    Simulation simulation = Simulation.withoutFaults().partitions(4).start(pipeline);
    IntStream.range(0, 900)
        .forEach(n -> simulation.send(EVENTS, "k" + n, new Event(0, "right" + n % 3)));

    int version = 0;
    for (int tasks : List.of(12, 2, 5)) {
      new Rescaler(simulation).rescaleBehindShuffles(tasks);
      version++;
      simulation.send(OTHERS, "right0", new Event(version, "small"));
      simulation.send(OTHERS, "right1", new Event(version, "x".repeat(100_000)));
      new Rescaler(simulation).rescaleBehindShuffles(tasks + 1);
      simulation.send(EVENTS, "new" + version, new Event(0, "right1"));

      Map<String, String> rows = new HashMap<>();
      simulation.records(ROWS).forEach(row -> rows.put(row.key(), row.value()));
      assertThat(
              rows.values().stream()
                  .collect(Collectors.groupingBy(row -> row, Collectors.counting())))
          .isEqualTo(Map.of(version + " 5", 300L, version + " 100000", 300L + version));
    }

    IntStream.range(0, 900).forEach(n -> simulation.send(EVENTS, "k" + n, null));
    IntStream.rangeClosed(1, version).forEach(n -> simulation.send(EVENTS, "new" + n, null));
    simulation.send(OTHERS, "right0", null).send(OTHERS, "right1", null);
    assertThat(Stored.by(simulation).keyed()).isZero();
  }

  @Test
  void timeGoesOnDownstreamOfAStageThatHasShrunk() {
    Pipeline pipeline = Pipeline.named("job");
    shuffled(pipeline)
        .shuffle(Topic.json("again", Event.class))
        .window("count", Timed.MINUTES, Aggregate.count())
        .map(Timed::row)
        .write(ROWS);
    Simulation simulation = Simulation.withoutFaults().partitions(4).start(pipeline);
    IntStream.range(0, 4).forEach(partition -> Timed.send(simulation, partition, START));
    int entries = Stored.by(simulation).live();
    Rescaler rescaler = new Rescaler(simulation);

    rescaler.whileStopped(() -> rescaler.rescale("by-key", 2));
    IntStream.range(0, 4).forEach(partition -> Timed.send(simulation, partition, START + 61_000));

    assertThat(Timed.rows(simulation)).containsExactly("01:00 4");
    assertThat(Stored.by(simulation).live())
        .as("entries, with no watermarks of the old tasks")
        .isLessThan(entries);
  }

  private static Simulation assertSameAsWithoutRescales(
      Consumer<Pipeline> steps, BiConsumer<Simulation, Integer> input) {
    Simulation plain = run(steps, input, false);
    Simulation rescaled = run(steps, input, true);
    assertThat(rowsOf(rescaled)).isNotEmpty().isEqualTo(rowsOf(plain));
    return rescaled;
  }

  private static List<String> rowsOf(Simulation simulation) {
    return simulation.records(ROWS).stream()
        .map(row -> row.key() + "=" + row.value())
        .sorted()
        .toList();
  }

  private static Simulation run(
      Consumer<Pipeline> steps, BiConsumer<Simulation, Integer> input, boolean rescaled) {
    Pipeline pipeline = Pipeline.named("job");
    steps.accept(pipeline);
    // With one source partition, time moves on with each round.
    Simulation simulation = Simulation.withoutFaults().partitions(1).start(pipeline);
    List<Integer> counts = List.of(4, 7, 2, 3);
    for (int round = 0; round < ROUNDS; round++) {
      if (rescaled) {
        new Rescaler(simulation).rescaleBehindShuffles(counts.get(round));
      }
      input.accept(simulation, round);
    }
    return simulation.endInput();
  }
}
