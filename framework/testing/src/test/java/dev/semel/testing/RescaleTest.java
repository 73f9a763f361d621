package dev.semel.testing;

import static dev.semel.testing.Timed.EVENTS;
import static dev.semel.testing.Timed.ROWS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.semel.Aggregate;
import dev.semel.Async;
import dev.semel.Flow;
import dev.semel.Json;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.SemelException;
import dev.semel.Topic;
import dev.semel.internal.model.Partitioning;
import dev.semel.internal.sim.Rescaler;
import dev.semel.internal.sim.kafka.Bandwidth;
import dev.semel.internal.sim.kafka.ModelKafka;
import dev.semel.internal.sim.world.SimProcess;
import dev.semel.internal.state.StoredKeys;
import dev.semel.testing.Timed.Event;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The command's protocol and its refusals. */
class RescaleTest {
  private static final Topic<String, Event> BY_KEY = Topic.json("by-key", Event.class);
  private static final int KEYS = 8;

  private Simulation simulation;
  private Rescaler rescaler;
  private int rounds;

  private static Pipeline counting(UnaryOperator<Flow<String, Event>> placing) {
    Pipeline pipeline = Pipeline.named("job");
    placing
        .apply(pipeline.read(EVENTS))
        .inStage("counts")
        .aggregate("count", Aggregate.count())
        .map(String::valueOf)
        .write(ROWS);
    return pipeline;
  }

  private void start(Pipeline pipeline, int partitions) {
    simulation = Simulation.withoutFaults().partitions(partitions).start(pipeline);
    rescaler = new Rescaler(simulation);
    rounds = 0;
  }

  private void startCounting(boolean shuffled, int partitions) {
    start(counting(flow -> shuffled ? flow.shuffle(BY_KEY) : flow), partitions);
    countOnce();
  }

  private ModelKafka kafka() {
    return simulation.simulator().kafka();
  }

  /** Sends each key once more, and checks all counts so far. */
  private void countOnce() {
    rounds++;
    IntStream.range(0, KEYS).forEach(key -> simulation.send(EVENTS, "key" + key, new Event(0, "")));
    for (int key = 0; key < KEYS; key++) {
      assertThat(simulation.values(ROWS, "key" + key))
          .isEqualTo(IntStream.rangeClosed(1, rounds).mapToObj(String::valueOf).toList());
    }
  }

  private List<String> changelogs() {
    return kafka().topics().stream().filter(topic -> topic.contains("changelog")).sorted().toList();
  }

  private int tasks() {
    return kafka().logs(rescaler.rescales().changelogOf("job", "counts")).size();
  }

  /**
   * Runs a rescale, and {@code event} at its step with this number. Returns whether it got that
   * far.
   */
  private boolean rescaleWith(int step, int to, Consumer<SimProcess> event) {
    AtomicInteger steps = new AtomicInteger();
    try {
      rescaler.rescale(
          "counts",
          to,
          (process, place) -> {
            if (steps.getAndIncrement() == step) {
              event.accept(process);
            }
          });
    } catch (SimProcess.Killed e) {
      // As was meant.
    }
    return steps.get() > step;
  }

  private static void forEachStep(IntPredicate reached) {
    int step = 0;
    while (reached.test(step)) {
      step++;
    }
    assertThat(step).isGreaterThan(40);
  }

  @ParameterizedTest
  @CsvSource({"true, 2, 3", "true, 3, 2", "false, 2, 4"})
  void aCommandThatIsKilledAtAnyStepCanBeRunAgain(boolean shuffled, int from, int to) {
    forEachStep(
        step -> {
          startCounting(shuffled, from);
          AtomicBoolean reached = new AtomicBoolean();
          rescaler.whileStopped(
              () -> {
                kafka().grow("events", shuffled ? from : to);
                reached.set(rescaleWith(step, to, SimProcess::kill));
                rescaler.rescale("counts", to);
                rescaler.prune();
              });
          countOnce();
          assertThat(tasks()).isEqualTo(to);
          assertThat(changelogs()).hasSize(1);
          return reached.get();
        });
  }

  @Test
  void aCopyThatOutlastsItsTransactionIsGivenUpAndNamesTheSetting() {
    startCounting(true, 3);
    rescaler.whileStopped(
        () -> {
          kafka()
              .bandwidth
              .setLink(Bandwidth.UNLIMITED, ModelKafka.SESSION_TIMEOUT.multipliedBy(2));
          assertThatThrownBy(() -> rescaler.rescale("counts", 2))
              .hasMessageContainingAll("transaction.timeout.ms", "nothing has changed");
          kafka().bandwidth.setLink(Bandwidth.UNLIMITED, Duration.ZERO);
          assertThat(changelogs()).containsExactly("job--counts-changelog");
          rescaler.rescale("counts", 2);
        });
    countOnce();
    assertThat(tasks()).isEqualTo(2);
  }

  @Test
  void aCommandThatIsKilledCanBeGivenUpUntilItsSwitch() {
    Set<Integer> outcomes = new HashSet<>();
    forEachStep(
        step -> {
          startCounting(true, 3);
          AtomicBoolean reached = new AtomicBoolean();
          rescaler.whileStopped(
              () -> {
                reached.set(rescaleWith(step, 2, SimProcess::kill));
                if (rescaler.rescales().count() == 0) {
                  rescaler.abort();
                  assertThat(changelogs()).containsExactly("job--counts-changelog");
                } else if (rescaler.rescales().unfinished().isPresent()) {
                  assertThatThrownBy(rescaler::abort)
                      .hasMessageContaining(
                          "Finish it with: semel rescale job --stage counts --to 2 --execute");
                  rescaler.rescale("counts", 2);
                }
              });
          countOnce();
          outcomes.add(tasks());
          return reached.get();
        });
    assertThat(outcomes).containsExactlyInAnyOrder(2, 3);
  }

  @Test
  void noInstanceStartsWhileOneIsUnderWay() {
    startCounting(true, 2);

    assertThatThrownBy(
            () ->
                rescaler.whileStopped(
                    () ->
                        assertThatThrownBy(
                                () ->
                                    rescaler.rescale(
                                        "counts",
                                        3,
                                        (process, place) -> {
                                          if (place.contains("creates")) {
                                            process.kill();
                                          }
                                        }))
                            .isInstanceOf(SimProcess.Killed.class)))
        .hasMessageContaining("A rescale of the pipeline job is under way")
        .hasMessageContaining("semel rescale job --abort");

    rescaler.whileStopped(rescaler::abort);
    countOnce();
  }

  /** The first stands still at one step. Meanwhile the second runs, and so does the pipeline. */
  @ParameterizedTest
  @CsvSource({"2, 3, 3", "3, 2, 2", "3, 2, 4"})
  void ofTwoCommandsThatRaceTheSlowOneDoesNoHarm(int from, int slow, int quick) {
    forEachStep(
        step -> {
          startCounting(true, from);
          AtomicBoolean reached = new AtomicBoolean();
          Consumer<SimProcess> overtake =
              process -> {
                reached.set(true);
                if (rescaler
                    .rescales()
                    .unfinished()
                    .filter(rescaler.rescales()::switched)
                    .isPresent()) {
                  rescaler.rescale("counts", slow);
                }
                rescaler.rescale("counts", quick);
                rescaler.whileStopped(() -> {});
                countOnce();
                simulation.simulator().stopAll();
              };
          rescaler.whileStopped(
              () -> {
                Throwable lost = catchThrowable(() -> rescaleWith(step, slow, overtake));
                if (lost != null) {
                  assertThat(lost)
                      .isInstanceOf(SemelException.class)
                      .hasMessageNotContaining("Semel failed");
                }
                rescaler.prune();
              });
          countOnce();
          assertThat(tasks()).isIn(slow, quick);
          assertThat(changelogs()).hasSize(1);
          return reached.get();
        });
  }

  private void assertRefused(Runnable before, int to, String message) {
    Set<String> topics = kafka().topics();
    simulation.simulator().settle();
    simulation.simulator().stopAll();
    before.run();

    assertThatThrownBy(() -> rescaler.rehearse("counts", to)).hasMessageContaining(message);
    assertThatThrownBy(() -> rescaler.rescale("counts", to)).hasMessageContaining(message);

    assertThat(kafka().topics()).isEqualTo(topics);
    assertThat(rescaler.rescales().count()).isZero();
    assertThat(rescaler.rescales().unfinished()).isEmpty();
  }

  private void append(String topic, int partition, byte[] key, byte[] value) {
    kafka().logs(topic).get(partition).append(0, key, value, new Header[0]);
  }

  @Test
  void aRunningPipelineIsRefused() {
    startCounting(true, 2);

    assertThatThrownBy(() -> rescaler.rescale("counts", 3))
        .hasMessageContaining("The pipeline job is running, as [A]");

    countOnce();
  }

  @Test
  void anUndrainedShuffleIsRefused() {
    startCounting(true, 2);

    assertRefused(
        () -> append("job--by-key-shuffle", 1, new byte[1], new byte[1]),
        3,
        "The shuffle job--by-key-shuffle still holds records, in partition 1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          4 | 6    | its 4 tasks can only be multiplied, and 6 is no multiple of 4
          4 | 2    | its 4 tasks can only be multiplied, and 2 is no multiple of 4
          4 | 8    | the topic events, which has 4 and not 8. Pause its producers
          12 | 8   | the topic events, which has 12 and not 8.
          4 | 0    | can be rescaled to 1 to 2048 tasks, and not to 0
          4 | 4096 | can be rescaled to 1 to 2048 tasks, and not to 4096
          """)
  void aCountThatCannotWorkIsRefused(int partitions, int to, String message) {
    startCounting(false, 4);

    assertRefused(() -> kafka().grow("events", partitions), to, message);
  }

  @Test
  void aCountInTheCodeMustBeTheNewOne() {
    start(counting(flow -> flow.shuffle(BY_KEY, 2)), 2);
    countOnce();
    assertRefused(
        () -> {},
        3,
        "The code gives the shuffle 'by-key' 2 partitions, so it could not run with 3");

    assertThatThrownBy(() -> simulation.deploy(counting(flow -> flow.shuffle(BY_KEY, 3))))
        .hasMessageContaining("semel rescale job --stage counts --to 3");
    rescaler.whileStopped(() -> rescaler.rescale("counts", 3));

    countOnce();
  }

  private static int otherPartition(String key, int partitions) {
    return (Partitioning.of(key.getBytes(UTF_8), partitions) + 1) % partitions;
  }

  @Test
  void aStoredKeyOfAnotherPartitionerIsRefused() {
    startCounting(false, 2);
    simulation.send(
        EVENTS, new ProducerRecord<>("events", otherPartition("odd", 2), "odd", new Event(0, "")));

    assertRefused(
        () -> kafka().grow("events", 4),
        4,
        "The state 'count' has the misplaced key 'odd' in partition");
  }

  @Test
  void anUnreadRecordInTheWrongPartitionIsRefused() {
    startCounting(false, 2);

    assertRefused(
        () -> {
          kafka().grow("events", 4);
          append("events", otherPartition("key1", 4), "key1".getBytes(UTF_8), "{}".getBytes(UTF_8));
        },
        4,
        "is misplaced: among 4 partitions, Kafka's Java producer puts its key 'key1' in partition");
  }

  @Test
  void aProducerThatGoesOnWithTheOldCountStopsThePipelineUntilItShuffles() {
    startCounting(false, 2);
    rescaler.growSources(4);

    simulation.send(
        EVENTS,
        new ProducerRecord<>("events", otherPartition("key1", 4), "key1", new Event(0, "")));

    assertThatThrownBy(() -> simulation.records(ROWS))
        .hasMessageContaining("since a rescale, its key belongs in partition")
        .hasMessageContaining("a shuffle with 4 partitions, followed by inStage(\"counts\")");
    assertThat(simulation.deploy(counting(flow -> flow.shuffle(BY_KEY, 4))).values(ROWS, "key1"))
        .containsExactly("1", "2");
  }

  @Test
  void aCopyThatDiffersIsNotSwitchedTo() {
    startCounting(true, 2);
    AtomicBoolean spoilt = new AtomicBoolean();

    rescaler.whileStopped(
        () ->
            assertThatThrownBy(
                    () ->
                        rescaler.rescale(
                            "counts",
                            1,
                            (process, place) -> {
                              if (place.equals("after it commits") && !spoilt.getAndSet(true)) {
                                append(
                                    "job--counts-changelog.2",
                                    0,
                                    StoredKeys.prefixOf(1, "key1".getBytes(UTF_8)),
                                    new byte[9]);
                              }
                            }))
                .hasMessageContaining("its partition 0 has other records than were written")
                .hasMessageContaining("nothing has changed"));

    assertThat(changelogs()).containsExactly("job--counts-changelog");
    countOnce();
  }

  @Test
  void earlierDeadLettersFindTheirKeysStateOnceAndCallWithKeysOfTheirOwn() {
    AtomicBoolean mended = new AtomicBoolean();
    Set<String> calls = new HashSet<>();
    Pipeline pipeline =
        counting(
            flow ->
                flow.shuffle(BY_KEY)
                    .filter(
                        event -> {
                          if (event.text().equals("bad") && !mended.get()) {
                            throw new IllegalStateException("Not mended");
                          }
                          return true;
                        })
                    .mapBlocking(
                        Async.named("call"),
                        call -> {
                          calls.add(call.idempotencyKey());
                          return call.value();
                        })
                    .withSerde(Json.serde(Event.class)));
    pipeline.onFailure(OnFailure.deadLetter());
    start(pipeline, 2);
    IntStream.range(0, KEYS)
        .forEach(key -> simulation.send(EVENTS, "key" + key, new Event(0, "bad")));
    rescaler.rescaleBehindShuffles(1);
    countOnce();
    simulation.redrive(); // They fail again, in the second generation.
    rescaler.rescaleBehindShuffles(3);

    mended.set(true);
    simulation.redrive();
    rounds++;
    rescaler.rescaleBehindShuffles(2);

    countOnce();
    assertThat(calls).hasSize(3 * KEYS);
  }

  @Test
  void theKeysOfTheseTestsReachEveryNewTask() {
    assertThat(
            IntStream.range(0, KEYS).map(key -> Partitioning.of(("key" + key).getBytes(UTF_8), 4)))
        .contains(0, 1, 2, 3);
  }

  @Test
  void aStageThatWasRescaledWithoutStateCanHaveStateAgain() {
    startCounting(true, 2);
    Pipeline stateless = Pipeline.named("job");
    stateless.read(EVENTS).shuffle(BY_KEY).inStage("counts").map(event -> "none").write(ROWS);
    stateless.dropState("count");
    simulation.deploy(stateless).records(ROWS);
    rescaler.whileStopped(() -> rescaler.rescale("counts", 5));

    Pipeline again = Pipeline.named("job");
    again
        .read(EVENTS)
        .shuffle(BY_KEY)
        .inStage("counts")
        .aggregate("again", Aggregate.count())
        .map(n -> "again " + n)
        .write(ROWS);
    simulation.deploy(again).send(EVENTS, "key0", new Event(0, ""));

    assertThat(simulation.values(ROWS, "key0")).containsExactly("1", "again 1");
    assertThat(tasks()).isEqualTo(5);
  }
}
