package dev.semel.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Aggregate;
import dev.semel.Async;
import dev.semel.BadRecordException;
import dev.semel.Flow;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.SemelException;
import dev.semel.Topic;
import dev.semel.state.State;
import dev.semel.window.EventTime;
import dev.semel.window.Join;
import dev.semel.window.Windowed;
import dev.semel.window.Windows;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Policies, dead letters and redrives, as an author would test them. */
class FailureTest {
  private static final Topic<String, Long> IN = Topic.json("in", Long.class);
  private static final Topic<String, Long> OUT = Topic.json("out", Long.class);
  private static final EventTime<Long> TIME = EventTime.of(millis -> millis);
  private static final Duration TEN = Duration.ofMillis(10);

  private final Pipeline pipeline = Pipeline.named("job");
  private boolean mended;

  private long unless(boolean bad, long value) {
    if (bad && !mended) {
      throw new IllegalArgumentException("bad");
    }
    return value;
  }

  private static void send(Simulation simulation, long... values) {
    LongStream.of(values).forEach(value -> simulation.send(IN, "k", value));
  }

  static String header(ConsumerRecord<?, ?> letter, String name) {
    Header header = letter.headers().lastHeader(name);
    return header == null ? null : new String(header.value(), UTF_8);
  }

  @Test
  void anOutputHasItsOwnNameAndPolicy() {
    pipeline
        .read(IN)
        .route(n -> unless(n == 2, n) > 0 ? OUT : IN)
        .named("sorting office")
        .onFailure(OnFailure.deadLetter());
    Simulation simulation = Simulation.withoutFaults().start(pipeline);
    send(simulation, 1, 2, 3);

    assertThat(simulation.values(OUT, "k")).containsExactly(1L, 3L);
    assertThat(simulation.deadLetters())
        .extracting(letter -> header(letter, "semel.step"))
        .containsExactly("sorting office");
  }

  @ParameterizedTest
  @ValueSource(strings = {"was not declared", "has no timers", "has no event time"})
  void aMisuseOfTheApiStopsThePipelineWhateverThePolicy(String complaint) {
    pipeline
        .onFailure(OnFailure.deadLetter().afterRetries(1, TEN, TEN))
        .read(IN)
        .<Long>process(
            (message, context) -> {
              switch (complaint) {
                case "was not declared" -> context.state(State.json("other", Long.class, 0L));
                case "has no timers" -> context.setClockTimer(1);
                default -> context.emit(message.eventTimeMillis());
              }
            });
    Simulation simulation = Simulation.withoutFaults().start(pipeline);
    send(simulation, 1);

    assertThatThrownBy(simulation::deadLetters)
        .isExactlyInstanceOf(SemelException.class)
        .hasMessageContainingAll("The step 'process", "misuses", complaint);
  }

  @Test
  void aPolicyThatCouldNeverApplyIsRefused() {
    OnFailure narrow = OnFailure.stop().when(EOFException.class);
    OnFailure wide = OnFailure.deadLetter().when(IOException.class);
    String complaint =
        "java.io.EOFException could never apply, since an earlier one takes every java.io.IOException";
    var step = pipeline.onFailure(wide).read(IN).map(value -> value);

    assertThatThrownBy(() -> pipeline.onFailure(narrow)).hasMessageContaining(complaint);
    step.onFailure(narrow).onFailure(wide);
    assertThatThrownBy(() -> step.map(value -> value).onFailure(wide).onFailure(narrow))
        .hasMessageContaining(complaint);
  }

  @Test
  void aPolicyIsForOneTypeOfFailure() {
    assertThatThrownBy(
            () -> OnFailure.stop().when(IOException.class).when(ArithmeticException.class))
        .hasMessageContaining("is for java.io.IOException already");
  }

  /** Other systems keep these, so no release may make them in another way. */
  @Test
  void anIdempotencyKeyIsMadeByAFixedRecipe() {
    var keys = Topic.json("keys", String.class);
    pipeline
        .read(IN)
        .mapAsync(
            Async.named("ask"), call -> CompletableFuture.completedFuture(call.idempotencyKey()))
        .write(keys);
    Simulation simulation = Simulation.withoutFaults().partitions(1).start(pipeline);
    send(simulation, 7, 7);
    var topicId = Insider.simulator(simulation).kafka().create("in", 1, Map.of()).id();

    assertThat(simulation.values(keys, "k").get(1))
        .isEqualTo(
            UUID.nameUUIDFromBytes(("job ask 0:" + topicId + ":0:1#1").getBytes(UTF_8)).toString());
  }

  @SimulatedTest(faultSchedules = 5)
  void aPaymentThatWasMarkedAsSeenAndThenFailedCanStillBeCredited(Simulation simulation) {
    pipeline
        .onFailure(OnFailure.deadLetter())
        .read(IN)
        .deduplicate("seen", String::valueOf, Duration.ofDays(1))
        .map(n -> unless(n == 2, n))
        .write(OUT);
    send(simulation.start(pipeline), 1, 2, 3);
    assertThat(simulation.values(OUT, "k")).containsExactly(1L, 3L);

    mended = true;
    send(simulation, 1, 2);

    assertThat(simulation.values(OUT, "k")).containsExactly(1L, 3L, 2L);
  }

  @SimulatedTest
  void aStepsPoliciesComeFirstAndGoByTheTypeOfAnyCause(Simulation simulation) {
    pipeline
        .onFailure(OnFailure.stop().when(ArithmeticException.class))
        .onFailure(OnFailure.deadLetter())
        .read(IN)
        .map(
            n -> {
              if (n == 1) {
                throw new UncheckedIOException(new IOException("down"));
              }
              return unless(n == 2, 6 / (3 - n));
            })
        .named("divide")
        .onFailure(OnFailure.deadLetter().afterRetries(2, TEN, TEN).when(IOException.class))
        .write(OUT);
    send(simulation.start(pipeline), 1, 2);

    assertThat(simulation.deadLetters())
        .extracting(
            letter ->
                header(letter, "semel.step")
                    + " "
                    + header(letter, "semel.attempts")
                    + " "
                    + header(letter, "semel.cause-type"))
        .containsExactly(
            "divide 3 java.io.UncheckedIOException", "divide 1 java.lang.IllegalArgumentException");
    send(simulation, 3);
    assertThatThrownBy(simulation::deadLetters)
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining("by zero");
  }

  @SimulatedTest
  void aKeyThatWaitsForARetryKeepsItsOrderAndHoldsBackNoOther(Simulation simulation) {
    pipeline
        .read(IN)
        .map(
            n -> {
              mended |= n == 4;
              return unless(n == 1, n);
            })
        .onFailure(OnFailure.stop().afterRetries(1, Duration.ofMinutes(1), Duration.ofMinutes(1)))
        .write(OUT);
    simulation
        .partitions(1)
        .start(pipeline)
        .send(IN, "a", 1L)
        .send(IN, "a", 2L)
        .send(IN, "b", 3L)
        .send(IN, null, 4L);

    assertThat(simulation.records(OUT))
        .extracting(ConsumerRecord::value)
        .containsExactly(3L, 4L, 1L, 2L);
  }

  @SimulatedTest
  void aTimerThatWaitsForARetryKeepsItsKeysRecordsAndItsStateWaiting(Simulation simulation) {
    var sum = State.json("sum", Long.class, 0L).expiringAfter(Duration.ofMillis(50));
    pipeline
        .onFailure(OnFailure.stop().afterRetries(1, Duration.ofMinutes(1), Duration.ofMinutes(1)))
        .read(IN, TIME)
        .<Long>processWithTimers(
            "flush",
            (message, context) -> {
              mended |= message.value() == 300;
              context.state(sum).set(context.state(sum).get() + message.value());
              if (message.value() == 1) {
                context.setEventTimer(10);
              }
            },
            (timer, context) -> context.emit(unless(true, context.state(sum).get())),
            sum)
        .write(OUT);
    simulation
        .partitions(1)
        .start(pipeline)
        .send(IN, "a", 1L)
        .send(IN, "b", 11L)
        .send(IN, "a", 12L)
        .send(IN, "b", 200L)
        .send(IN, "b", 300L);

    assertThat(simulation.values(OUT, "a")).containsExactly(1L);
  }

  @SimulatedTest
  void dueToRetriesDeadLettersMayAllComeLateAndStillBeWithinTheirShare(Simulation simulation) {
    pipeline
        .onFailure(
            OnFailure.deadLetter().afterRetries(1, Duration.ofMinutes(1), Duration.ofMinutes(1)))
        .maxDeadLetters(0.2, 2)
        .read(IN)
        .map(n -> unless(n % 10 == 0, n));
    simulation.partitions(1).start(pipeline);
    LongStream.range(0, 200).forEach(n -> simulation.send(IN, "k" + n, n));

    assertThat(simulation.deadLetters()).hasSize(20);
  }

  @SimulatedTest
  void aFailureAfterAnAggregateThatCouldBeCombinedIsADeadLetter(Simulation simulation) {
    pipeline
        .onFailure(OnFailure.deadLetter())
        .read(IN)
        .keyBy(String::valueOf)
        .shuffle(Topic.json("by-value", Long.class))
        .aggregate("sum", Aggregate.sum(n -> n))
        .latestPerKey()
        .map(n -> unless(n == 2, n))
        .write(OUT);
    send(simulation.start(pipeline), 1, 2, 3);

    assertThat(simulation.deadLetters()).hasSize(1);
    assertThat(simulation.records(OUT)).hasSize(2);
  }

  @SimulatedTest(faultSchedules = 40)
  void aCallAfterStateThatTwoTopicsFeedKeepsItsIdempotencyKey(Simulation simulation) {
    Topic<String, Long> other = Topic.json("other", Long.class);
    Map<String, Set<String>> keys = new HashMap<>();
    pipeline
        .read(IN)
        .merge(pipeline.read(other))
        .aggregate("count", Aggregate.count())
        .filter(count -> count == 2)
        .withSerde(Serdes.Long())
        .mapBlocking(
            Async.named("pair"),
            call ->
                keys.computeIfAbsent(call.message().key(), unused -> new HashSet<>())
                    .add(call.idempotencyKey()));
    simulation.start(pipeline);
    IntStream.range(0, 30).forEach(n -> simulation.send(IN, "k" + n, 1L).send(other, "k" + n, 1L));

    assertThat(simulation.deadLetters()).isEmpty();
    assertThat(keys).hasSize(30).allSatisfy((key, used) -> assertThat(used).hasSize(1));
  }

  @SimulatedTest
  void retriesThatRunOutStopThePipelineAndKeepTheRecord(Simulation simulation) {
    pipeline
        .onFailure(OnFailure.stop().afterRetries(2, TEN, TEN))
        .read(IN)
        .map(n -> unless(true, n));
    send(simulation.start(pipeline), 1);

    assertThatThrownBy(() -> simulation.records(OUT))
        .hasMessageContainingAll("offset 0", "attempt 3", "It is kept");
  }

  @SimulatedTest
  void anErrorIsNoRecordsFaultHoweverItIsWrapped(Simulation simulation) {
    pipeline
        .onFailure(OnFailure.deadLetter())
        .read(IN)
        .map(
            n -> {
              throw new CompletionException(new NoClassDefFoundError("Missing"));
            });
    send(simulation.start(pipeline), 1);

    assertThatThrownBy(simulation::deadLetters)
        .isNotInstanceOf(BadRecordException.class)
        .hasMessageContaining("NoClassDefFoundError");
  }

  @SimulatedTest(faultSchedules = 5)
  void aFailedTimerLeavesNoTraceAndIsRedrivenAsATimer(Simulation simulation) {
    pipeline
        .onFailure(OnFailure.deadLetter())
        .read(IN, TIME)
        .<Long>processWithTimers(
            "timers",
            (message, context) -> {
              context.setEventTimer(message.value() + 5);
              unless(message.value() == 20, 0);
            },
            (timer, context) -> {
              context.emit(timer.millis());
              unless(timer.millis() == 15, 0);
            })
        .write(OUT);
    send(simulation.partitions(1).start(pipeline), 0, 10, 20, 30, 100);

    assertThat(simulation.values(OUT, "k")).containsExactly(5L, 35L);
    assertThat(simulation.deadLetters())
        .extracting(letter -> header(letter, "semel.segment"))
        .containsExactlyInAnyOrder("topic in", "firing timers:agenda");
    mended = true;
    assertThat(simulation.redrive().values(OUT, "k")).containsExactlyInAnyOrder(5L, 35L, 15L, 25L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"hopping", "sessions", "sort", "as of", "unmatched"})
  void aFailedFiringIsTheDeadLetterAndItsRedriveGivesWhatItWouldHave(String kind) {
    Supplier<Simulation> run =
        () -> {
          Pipeline job = Pipeline.named("job").onFailure(OnFailure.deadLetter());
          Topic<String, Long> other = Topic.json("other", Long.class);
          var in = job.read(IN, TIME);
          var right = job.read(other, TIME);
          Flow<String, Long> results =
              switch (kind) {
                case "hopping" ->
                    in.window(
                            "w", Windows.hopping(Duration.ofMillis(20), TEN), Aggregate.sum(n -> n))
                        .map(Windowed::value);
                case "sessions" ->
                    in.window("w", Windows.sessions(TEN), Aggregate.sum(n -> n))
                        .map(Windowed::value);
                case "sort" -> in.sortByTime("w");
                case "as of" -> in.join(right, Join.asOf("w"), Long::sum);
                default ->
                    in.leftJoin(
                        right,
                        Join.within("w", Duration.ZERO, Duration.ofMillis(1)),
                        (left, none) -> left);
              };
          results.map(n -> unless(n < 50, n)).write(OUT);
          Simulation simulation = Simulation.withoutFaults().partitions(1).start(job);
          send(simulation, 3, 12, 60, 200);
          LongStream.of(1, 55, 200).forEach(time -> simulation.send(other, "k", time));
          return simulation;
        };
    Simulation failing = run.get();
    assertThat(failing.deadLetters())
        .isNotEmpty()
        .allSatisfy(
            letter -> {
              assertThat(letter.key()).asString(UTF_8).isEqualTo("k");
              assertThat(header(letter, "semel.segment")).startsWith("firing w");
              assertThat(header(letter, "semel.offset")).isNull();
            });
    assertThat(failing.values(OUT, "k")).isNotEmpty();

    mended = true;

    assertThat(failing.redrive().values(OUT, "k"))
        .containsExactlyInAnyOrderElementsOf(run.get().values(OUT, "k"));
  }

  @SimulatedTest
  void aRedriveDoesNotOpenAClosedWindowAgain(Simulation simulation) {
    pipeline
        .onFailure(OnFailure.deadLetter())
        .read(IN, TIME)
        .map(n -> unless(n == 2 || n == 15, n))
        .window("count", Windows.tumbling(TEN), Aggregate.count())
        .map(Windowed::value)
        .write(OUT);
    send(simulation.partitions(1).start(pipeline), 1, 2, 11, 15);
    assertThat(simulation.deadLetters()).hasSize(2);

    mended = true;

    assertThat(simulation.redrive().endInput().values(OUT, "k")).containsExactly(1L, 2L);
    assertThat(simulation.deadLetters()).hasSize(2);
    assertThat(simulation.values(Topic.json("job-late", Long.class), "k")).containsExactly(2L);
  }

  @SimulatedTest(faultSchedules = 5)
  void aRecordThatFailsAfterAShuffleIsRedrivenThereWithItsOwnHeaders(Simulation simulation) {
    pipeline
        .onFailure(OnFailure.deadLetter())
        .read(IN)
        .deduplicate("seen", String::valueOf, Duration.ofDays(1))
        .setHeader("trace", n -> new byte[] {'t'})
        .keyBy(n -> "all")
        .shuffle(Topic.json("all", Long.class))
        .map(n -> unless(true, n))
        .write(OUT);
    send(simulation.start(pipeline), 7);
    assertThat(simulation.deadLetters())
        .singleElement()
        .satisfies(
            letter -> {
              assertThat(letter.key()).asString(UTF_8).isEqualTo("all");
              assertThat(letter.value()).asString(UTF_8).isEqualTo("7");
            });
    assertThat(simulation.redrive().deadLetters()).hasSize(2);

    mended = true;

    assertThat(simulation.redrive().records(OUT))
        .singleElement()
        .satisfies(
            record ->
                assertThat(record.headers().toArray())
                    .extracting(Header::key)
                    .containsExactly("trace"));
  }

  @SimulatedTest
  void failuresThatOnlyABatchOrACommitShowsAreEachOneDeadLetter(Simulation simulation) {
    pipeline
        .onFailure(OnFailure.deadLetter())
        .read(IN)
        .mapBatch(
            batch ->
                batch.stream()
                    .map(message -> unless(message.value() % 10 == 3, message.value()))
                    .toList())
        .latestPerKey()
        .map(n -> unless(n % 10 == 7, n))
        .write(OUT);
    simulation.start(pipeline);
    LongStream.range(0, 100).forEach(n -> simulation.send(IN, "k" + n, n));

    assertThat(simulation.records(OUT))
        .extracting(ConsumerRecord::value)
        .hasSize(80)
        .doesNotHaveDuplicates()
        .noneMatch(n -> n % 10 == 3 || n % 10 == 7);
    assertThat(simulation.deadLetters()).hasSize(20);
  }

  @SimulatedTest(faultSchedules = 5)
  void aCeilingLetsAFewThroughAndStopsAFlood(Simulation simulation) {
    pipeline
        .onFailure(OnFailure.deadLetter())
        .maxDeadLetters(0.2, 4)
        .read(IN)
        .map(n -> unless(n % 10 == 0 || n > 100, n))
        .write(OUT);
    send(simulation.partitions(1).start(pipeline), LongStream.range(0, 100).toArray());
    assertThat(simulation.deadLetters()).hasSize(10);

    send(simulation, LongStream.range(101, 200).toArray());

    assertThatThrownBy(simulation::deadLetters)
        .hasMessageContainingAll("offset 104", "one dead letter too many");
  }
}
