package dev.semel.it.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Aggregate;
import dev.semel.Async;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.Topic;
import dev.semel.it.PipelineTest;
import dev.semel.state.State;
import dev.semel.window.EventTime;
import dev.semel.window.Windowed;
import dev.semel.window.Windows;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class UpgradeTest extends PipelineTest {
  record Total(long count, long sum) {}

  @BeforeEach
  void createInput() {
    kafka.createTopic(input, 2);
  }

  private Pipeline summingIntegers() {
    Pipeline job = Pipeline.named(name);
    job.read(numbersIn)
        .mapWithState(
            State.value("total", Serdes.Integer(), 0),
            (n, total) -> {
              total.set(total.get() + n.intValue());
              return (long) total.get();
            })
        .write(numbersOut);
    return job;
  }

  private Pipeline summingRecords() {
    Pipeline job = Pipeline.named(name);
    job.read(numbersIn)
        .mapWithState(
            State.json("total", Total.class, new Total(0, 0)),
            (n, total) -> {
              total.set(new Total(total.get().count() + 1, total.get().sum() + n));
              return total.get().sum();
            })
        .write(numbersOut);
    return job;
  }

  private Pipeline migrating() {
    return summingRecords().migrateState("total", 1, Serdes.Integer(), sum -> new Total(1, sum));
  }

  private Pipeline countingIn(String state) {
    Pipeline job = Pipeline.named(name);
    job.read(numbersIn).aggregate(state, Aggregate.count()).write(numbersOut);
    return job;
  }

  private void assertRefusedBeforeAnyWrite(Pipeline job, String... words) {
    var control = kafka.endOffsets(name + "-control");
    var offsets = kafka.offsets(name);

    assertThatThrownBy(() -> start(job, "state.dir", scratch.resolve("refused")))
        .hasMessageContainingAll(words);

    assertThat(kafka.endOffsets(name + "-control")).isEqualTo(control);
    assertThat(kafka.offsets(name)).isEqualTo(offsets);
  }

  @Test
  void anotherTypeNeedsAMigrationAndThenCarriesOn() throws Exception {
    kafka.send(input, "a", "7");
    runToEnd(summingIntegers());
    kafka.send(input, "a", "0");

    assertRefusedBeforeAnyWrite(
        summingRecords(),
        "'total'",
        "IntegerSerializer",
        "{count: long, sum: long}",
        "migrateState(\"total\", 1");
    assertRefusedBeforeAnyWrite(
        summingRecords().migrateState("total", 1, Serdes.Long(), sum -> new Total(1, sum)),
        "would be read as LongSerializer");
    runToEnd(summingIntegers());
    for (String disk : List.of("a", "b")) {
      kafka.send(input, "a", "1");
      runToEnd(migrating(), "state.dir", scratch.resolve(disk));
    }

    awaitOutput(List.of("7", "7", "8", "9"));
    assertRefusedBeforeAnyWrite(summingIntegers(), "stored in version 2");
  }

  @Test
  void statelessStepsComeAndGoInARollingRestartButAMigrationWaitsForAStop() {
    sendNumbers(1, 2, 1);
    Running old = start(summingIntegers(), "group.instance.id", "old");
    awaitOutput(List.of("1"));
    assertThatThrownBy(() -> start(migrating(), "state.dir", scratch.resolve("b")))
        .hasMessageContainingAll("is migrated", "[old]");

    pipeline
        .read(numbersIn)
        .filter(n -> n >= 0)
        .map(Long::intValue)
        .mapWithState(
            State.value("total", Serdes.Integer(), 0),
            (n, total) -> {
              total.set(total.get() + n);
              return (long) total.get();
            })
        .write(numbersOut);
    awaitPartitions(start(pipeline, "state.dir", scratch.resolve("b")), 1);
    sendNumbers(1, 2, 1);
    old.close();
    sendNumbers(1, 2, 1);

    awaitOutput(List.of("1", "2", "3"));
  }

  @Test
  void aRenamedStateIsRefusedUnlessThatIsDeclaredAndADroppedOneIsDeleted() throws Exception {
    sendNumbers(0, 1_200, 1_200);
    runToEnd(countingIn("count"));
    sendNumbers(0, 1_200, 1_200);

    assertRefusedBeforeAnyWrite(
        countingIn("tally"), "'count' is stored", "renameState", "dropState");
    runToEnd(countingIn("tally").renameState("count", "tally"));
    awaitCounts(1_200, 2);

    sendNumbers(0, 1, 1);
    runToEnd(countingIn("fresh").renameState("count", "tally").dropState("tally"));
    eventually(
        () -> assertThat(kafka.valuesByKey(output).get("k0")).containsExactly("1", "2", "1"));
    Map<ByteBuffer, byte[]> live = new HashMap<>();
    kafka.readBytes(
        changelog,
        record -> live.compute(ByteBuffer.wrap(record.key()), (key, old) -> record.value()));
    assertThat(live).hasSize(1);
  }

  @Test
  void anotherWindowSizeAMovedStateAndForgottenRetriesAreRefused() throws Exception {
    BiFunction<Integer, Boolean, Pipeline> version =
        (seconds, shuffled) -> {
          Pipeline job = Pipeline.named(name);
          var numbers = job.read(numbersIn, EventTime.of(n -> n));
          (shuffled ? numbers.shuffle(Topic.json("moved", Long.class)) : numbers)
              .window("count", Windows.tumbling(Duration.ofSeconds(seconds)), Aggregate.count());
          return job;
        };
    OnFailure retry =
        OnFailure.stop().afterRetries(1, Duration.ofSeconds(1), Duration.ofSeconds(1));
    runToEnd(version.apply(1, false).onFailure(retry), "run.keep.open", true);

    assertRefusedBeforeAnyWrite(
        version.apply(2, false).onFailure(retry), "window of 1000 ms", "window of 2000 ms");
    assertRefusedBeforeAnyWrite(
        version.apply(1, true).onFailure(retry), "inStage(\"" + input + "\")");
    assertRefusedBeforeAnyWrite(
        version.apply(1, false), "may be waiting", "dropState(\"" + input + ":waiting\")");
    runToEnd(version.apply(1, false).dropState(input + ":waiting"));
  }

  private Pipeline shuffledToTwo() {
    Pipeline job = Pipeline.named(name);
    job.read(numbersIn, EventTime.<Long>of(n -> 0).disorder(Duration.ofSeconds(1)))
        .shuffle(Topic.json("by-key", Long.class), 2)
        .inStage(input)
        .aggregate("count", Aggregate.count())
        .write(numbersOut);
    return job;
  }

  @Test
  void anInputThatHasGrownGoesOnThroughAShuffleAndCanThenGrowAgain() throws Exception {
    sendNumbers(0, 20, 20);
    runToEnd(counting());
    kafka.growTopic(input, 3);
    sendOverAll(3);
    assertRefusedBeforeAnyWrite(
        counting(), "a shuffle with 2 partitions", "inStage(\"" + input + "\")");

    Running running = start(shuffledToTwo());
    awaitCounts(20, 2);
    kafka.growTopic(input, 5);
    assertThat(failureOf(running))
        .hasMessageContainingAll("from 3 to 5", "Start the pipeline again");
    sendOverAll(5);
    start(shuffledToTwo());

    awaitCounts(20, 3);
  }

  private void sendOverAll(int partitions) {
    kafka.send(
        IntStream.range(0, 20)
            .mapToObj(n -> new ProducerRecord<>(input, n % partitions, "k" + n, "0"))
            .toList());
  }

  @Test
  void aShuffleIsRefusedOverKeysThatAnotherPartitionerPlaced() throws Exception {
    sendOverAll(2);
    runToEnd(counting());

    assertRefusedBeforeAnyWrite(shuffledToTwo(), "'count' has the key 'k", "another partitioner");
    awaitCounts(20, 1);
  }

  @Test
  void aShuffleThatStillHoldsRecordsCannotBeRemoved() {
    sendNumbers(0, 1, 1);
    pipeline.read(numbersIn).shuffle(Topic.json("stuck", Long.class)).map(n -> 1 / n);
    assertThat(failureOf(pipeline)).hasMessageContaining("by zero");

    assertRefusedBeforeAnyWrite(copying(), name + "--stuck-shuffle", "still holds records");

    Pipeline retyped = Pipeline.named(name);
    retyped.read(numbersIn).map(String::valueOf).shuffle(Topic.json("stuck", String.class));
    assertRefusedBeforeAnyWrite(retyped, "another type", "still holds records");
  }

  @Test
  void aStageThatMovesBehindAShuffleKeepsItsWatermark() throws Exception {
    Function<Boolean, Pipeline> version =
        shuffled -> {
          Pipeline job = Pipeline.named(name);
          var numbers = job.read(numbersIn, EventTime.of(n -> n));
          (shuffled ? numbers.shuffle(Topic.json("moved", Long.class), 2).inStage(input) : numbers)
              .window("count", Windows.tumbling(Duration.ofSeconds(1)), Aggregate.count())
              .map(Windowed::value)
              .write(numbersOut);
          return job;
        };
    List.of("100", "200", "1500").forEach(time -> kafka.send(input, "a", time));
    runToEnd(version.apply(false), "run.keep.open", true);
    awaitOutput(List.of("2"));

    kafka.growTopic(input, 3);
    kafka.send(
        Stream.of("300", "1600", "1700")
            .map(time -> new ProducerRecord<>(input, 2, "a", time))
            .toList());
    runToEnd(version.apply(true));
    awaitOutput(List.of("2", "3"));
  }

  @Test
  void aStageThatMovesBehindAShuffleDoesNotTakeItsRedrivesAgain() throws Exception {
    AtomicBoolean down = new AtomicBoolean(true);
    Function<Boolean, Pipeline> version =
        shuffled -> {
          Pipeline job = Pipeline.named(name);
          var numbers = job.read(numbersIn);
          (shuffled ? numbers.shuffle(Topic.json("moved", Long.class), 2).inStage(input) : numbers)
              .mapBlocking(Async.named("call"), call -> call.value() / (down.get() ? 0 : 1))
              .onFailure(OnFailure.deadLetter())
              .write(numbersOut);
          return job;
        };
    kafka.send(input, "a", "1");
    runToEnd(version.apply(false));
    down.set(false);
    command("redrive", "--execute").succeeds();
    runToEnd(version.apply(false));
    awaitOutput(List.of("1"));

    kafka.send(input, "a", "2");
    runToEnd(version.apply(true));
    awaitOutput(List.of("1", "2"));
  }

  @Test
  void anotherSerdeOfKeysIsRefused() throws Exception {
    runToEnd(counting());
    pipeline
        .read(Topic.of(input, Serdes.Long(), Serdes.String()))
        .aggregate("count", Aggregate.count());

    assertRefusedBeforeAnyWrite(pipeline, "keys of StringSerializer", "by LongSerializer");
  }

  @Test
  void aWiderTypeWaitsForAStopSinceTheEarlierCodeWouldDropItsFields() throws Exception {
    record Noted(long count, long sum, String note) {}
    pipeline
        .read(numbersIn)
        .mapWithState(
            State.json("total", Noted.class, new Noted(0, 0, "")), (n, total) -> total.get().sum())
        .write(numbersOut);
    kafka.send(input, "a", "7");
    Running old = start(summingRecords(), "group.instance.id", "old");
    awaitOutput(List.of("7"));

    assertThatThrownBy(() -> start(pipeline, "state.dir", scratch.resolve("b")))
        .hasMessageContainingAll("is widened", "[old]");
    old.close();
    kafka.send(input, "a", "0");
    runToEnd(pipeline);
    awaitOutput(List.of("7", "7"));
  }
}
