package dev.semel.it.processing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Aggregate;
import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.Topic;
import dev.semel.harness.Wait;
import dev.semel.it.PipelineTest;
import dev.semel.window.EventTime;
import dev.semel.window.Windowed;
import dev.semel.window.Windows;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Shuffles and watermarks on a real broker. The values are event times in milliseconds. */
class ShuffleTest extends PipelineTest {
  private final String shuffle = name + "--all-shuffle";

  @BeforeEach
  void createInput() {
    kafka.createTopic(input, 2);
  }

  private Pipeline countingSeconds(EventTime<Long> time) {
    Pipeline job = Pipeline.named(name);
    job.read(numbersIn, time)
        .keyBy(n -> "all")
        .shuffle(Topic.json("all", Long.class))
        .window("count", Windows.tumbling(Duration.ofSeconds(1)), Aggregate.count())
        .map(Windowed::value)
        .write(numbersOut);
    return job;
  }

  private void sendTimes(int partition, int from, int toExclusive) {
    kafka.send(
        IntStream.range(from, toExclusive)
            .mapToObj(n -> new ProducerRecord<>(input, partition, "k", String.valueOf(n)))
            .toList());
  }

  @Test
  void theLastWindowClosesWhenInputStopsThoughAPartitionIsEmpty() {
    sendTimes(0, 0, 1_500);

    start(countingSeconds(EventTime.<Long>of(n -> n).idleAfter(Duration.ofMillis(500))));

    awaitOutput(List.of("1000", "500"));
  }

  @Test
  void aPartitionWithABacklogIsNotIdleHoweverLongItIsSilent() throws Exception {
    try (var slow = kafka.producer(Map.of("transactional.id", name))) {
      slow.initTransactions();
      slow.beginTransaction();
      Wait.get(slow.send(new ProducerRecord<>(input, 1, "k", "10")));
      sendTimes(0, 999, 1_001);
      Running running =
          start(countingSeconds(EventTime.<Long>of(n -> n).idleAfter(Duration.ofMillis(200))));
      awaitPartitions(running, 4);

      throughout(Duration.ofSeconds(2), () -> assertThat(kafka.values(output)).isEmpty());
      slow.commitTransaction();
    }

    awaitOutput(List.of("2", "1"));
  }

  @Test
  void aRunToTheEndCombinesAndPurgesAndClosesUnlessItKeepsOpen() throws Exception {
    Pipeline job = countingSeconds(EventTime.of(n -> n));
    sendTimes(0, 0, 5_500);
    sendTimes(1, 0, 5_500);

    runToEnd(job, "run.keep.open", true);
    awaitOutput(Collections.nCopies(5, "2000"));
    assertThat(kafka.endOffsets(shuffle).values().stream().mapToLong(end -> end).sum())
        .isLessThan(500);
    assertThat(kafka.read(shuffle)).isEmpty();

    sendTimes(0, 5_499, 5_501);
    runToEnd(job);
    eventually(() -> assertThat(kafka.values(output)).hasSize(6).endsWith("1002"));

    assertThatThrownBy(() -> start(job)).hasMessageContainingAll("run to its end", "--keep-open");
    assertThatThrownBy(() -> runToEnd(job)).hasMessageContaining("run to its end");
  }

  @Test
  void aPartitionFarAheadOfABackloggedOnePausesUntilThatCatchesUp() throws Exception {
    sendTimes(0, 0, 200_000);
    try (var slow = kafka.producer(Map.of("transactional.id", name))) {
      slow.initTransactions();
      slow.beginTransaction();
      Wait.get(slow.send(new ProducerRecord<>(input, 1, "k", "0")));
      start(countingSeconds(EventTime.of(n -> n)), "state.memory.bytes", 8 << 20);

      eventually(
          () ->
              assertThat(kafka.offsets(name).get(first))
                  .isNotNull()
                  .matches(at -> at.offset() > 10_000));
      throughout(
          Duration.ofSeconds(2),
          () -> assertThat(kafka.offsets(name).get(first).offset()).isLessThan(100_000));
      slow.commitTransaction();
    }

    eventually(() -> assertThat(kafka.offsets(name).get(first).offset()).isEqualTo(200_000));
  }

  @Test
  void aRunToTheEndThatWasGivenUpIsNotTakenUpAgainByOneThatKeepsOpen() throws Exception {
    kafka.send(
        List.of(
            new ProducerRecord<>(input, 0, "k", "-1"), new ProducerRecord<>(input, 1, "k", "-1")));
    assertThat(failureOf(countingSeconds(EventTime.of(n -> 1 / (n + 1)))))
        .hasMessageContaining("by zero");
    sendTimes(0, 0, 1_001);
    sendTimes(1, 0, 1_001);

    runToEnd(countingSeconds(EventTime.of(n -> n)), "run.keep.open", true);

    awaitOutput(List.of("2", "2000"));
  }

  @Test
  void aShuffleKeepsItsPartitionCount() throws Exception {
    pipeline.read(numbersIn).shuffle(Topic.json("all", Long.class), 3).write(numbersOut);
    sendNumbers(0, 100, 10);
    runToEnd(pipeline);
    eventually(
        () ->
            assertThat(kafka.values(output)).containsExactlyInAnyOrderElementsOf(numbers(0, 100)));

    Pipeline wider = Pipeline.named(name);
    wider.read(numbersIn).shuffle(Topic.json("all", Long.class), 4).write(numbersOut);
    assertThat(failureOf(wider)).hasMessageContainingAll("is to have 4 partitions", "has 3 tasks");
  }
}
