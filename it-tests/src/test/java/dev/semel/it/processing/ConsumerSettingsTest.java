package dev.semel.it.processing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.BadRecordException;
import dev.semel.Message;
import dev.semel.Running;
import dev.semel.it.PipelineTest;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.GroupState;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The effect of each consumer setting. That of session.timeout.ms needs a kill: see CrashTest. */
@Order(2)
class ConsumerSettingsTest extends PipelineTest {
  @Test
  void maxPollRecordsBoundsABatch() throws Exception {
    kafka.createTopic(input, 1);
    sendNumbers(0, 100, 1);
    List<Integer> sizes = new CopyOnWriteArrayList<>();
    pipeline
        .read(numbersIn)
        .mapBatch(
            batch -> {
              sizes.add(batch.size());
              return batch;
            });

    runToEnd(pipeline, "max.poll.records", 7);

    assertThat(sizes).contains(7).allMatch(size -> size <= 7);
  }

  @Test
  void fetchMinBytesHoldsRecordsBackUntilThereAreEnough() throws Exception {
    kafka.createTopic(input, 1);
    Running running =
        start(
            copying(),
            "fetch.min.bytes",
            20_000,
            "fetch.max.wait.ms",
            25_000,
            "consumer.request.timeout.ms",
            60_000);
    awaitPartitions(running, 1);

    sendNumbers(0, 1, 1);
    throughout(
        Duration.ofSeconds(2), () -> assertThat(running.progress().get(0).position()).isZero());
    sendNumbers(1, 5_000, 1);

    eventually(() -> assertThat(running.progress().get(0).position()).isPositive());
  }

  @Test
  void fetchMaxWaitLetsThemThroughAllTheSame() {
    kafka.createTopic(input, 1);
    sendNumbers(0, 1, 1);

    // The test above shows that these bytes alone would hold the record back.
    start(copying(), "fetch.min.bytes", 20_000, "fetch.max.wait.ms", 100);

    awaitOutput(numbers(0, 1));
  }

  @Test
  void heartbeatIntervalDecidesWhenAMemberHearsOfARebalance() throws Exception {
    kafka.createTopic(input, 2);
    Running seldom =
        start(copying(), "heartbeat.interval.ms", 100_000, "session.timeout.ms", 300_000);
    awaitPartitions(seldom, 2);
    Running second =
        start(copying(), "state.dir", scratch.resolve("b"), "heartbeat.interval.ms", 100);

    eventually(
        () -> assertThat(kafka.group(name).groupState()).isEqualTo(GroupState.PREPARING_REBALANCE));
    throughout(Duration.ofSeconds(3), () -> assertThat(second.progress()).isEmpty());
    seldom.close();
    awaitPartitions(second, 2);
    Running third =
        start(copying(), "state.dir", scratch.resolve("c"), "heartbeat.interval.ms", 100);

    awaitPartitions(third, 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void slowCodeOutlastsMaxPollIntervalAndIsNotEvicted(String protocol) throws Exception {
    kafka.createTopic(input, 1);
    sendNumbers(0, 16, 1);
    var calls = new AtomicInteger();
    pipeline
        .read(numbersIn)
        .map(
            n -> {
              calls.incrementAndGet();
              sleep(400);
              return n;
            })
        .write(numbersOut);

    Running running =
        start(
            pipeline,
            "group.protocol",
            protocol,
            "max.poll.interval.ms",
            4_000,
            "transaction.timeout.ms",
            4_000);
    awaitPartitions(running, 1);
    var members = kafka.group(name).members();
    awaitOutput(numbers(0, 16));
    assertThat(calls).hasValue(16);
    assertThat(kafka.endOffsets(output).values())
        .as("16 records and several commit markers")
        .allMatch(end -> end >= 18);
    assertThat(kafka.group(name).members()).isEqualTo(members);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void slowCodeAfterAStepThatHoldsRecordsBackAlsoKeepsCommitting(boolean batched) {
    kafka.createTopic(input, 1);
    sendNumbers(0, 2_000, 2_000);
    var numbers = pipeline.read(numbersIn);
    (batched
            ? numbers.mapBatch(batch -> batch.stream().map(Message::value).toList())
            : numbers.latestPerKey())
        .map(
            n -> {
              sleep(60);
              return n;
            })
        .write(numbersOut);

    start(pipeline, "max.poll.interval.ms", 4_000);

    eventually(() -> assertThat(kafka.committed(name)).isBetween(40L, 1_000L));
  }

  @Test
  void codeThatIsStuckForMaxPollIntervalIsNamedAndTheWorkerLeaves() throws Exception {
    kafka.createTopic(input, 1);
    sendNumbers(0, 5, 1);
    pipeline
        .read(numbersIn)
        .map(n -> n == 3 ? waitForEver() : n)
        .named("look up")
        .write(numbersOut);

    var failure = failureOf(pipeline, "max.poll.interval.ms", 4_000);

    assertThat(failure)
        .isInstanceOf(BadRecordException.class)
        .hasMessageContainingAll(
            "'look up'", "topic " + input + ", partition 0, offset 3", "4000 ms");
    assertThat(failure.getCause().getStackTrace())
        .anyMatch(at -> at.getMethodName().equals("waitForEver"));
    assertThat(kafka.group(name).members()).isEmpty();
    runToEnd(copying());
    awaitOutput(numbers(0, 5));
  }

  private static long waitForEver() {
    sleep(600_000);
    return 0;
  }

  @Test
  void latestAppliesOnlyUntilThePipelineHasCommitted() throws Exception {
    kafka.createTopic(input, 1);
    sendNumbers(0, 3, 1);
    runToEnd(copying(), "auto.offset.reset", "latest");
    sendNumbers(3, 5, 1);

    runToEnd(copying(), "auto.offset.reset", "latest");

    awaitOutput(numbers(3, 5));
  }

  @Test
  void byDurationStartsThatFarBack() throws Exception {
    kafka.createTopic(input, 1);
    long now = System.currentTimeMillis();
    kafka.send(
        List.of(
            new ProducerRecord<>(input, 0, now - 7_200_000, "k", "0"),
            new ProducerRecord<>(input, 0, now, "k", "1")));

    runToEnd(copying(), "auto.offset.reset", "by_duration:PT1H");

    awaitOutput(List.of("1"));
  }

  @Test
  void noneRefusesAFirstStart() {
    kafka.createTopic(input, 1);

    assertThat(failureOf(copying(), "auto.offset.reset", "none"))
        .hasMessageContainingAll(input, "auto.offset.reset is none");
  }
}
