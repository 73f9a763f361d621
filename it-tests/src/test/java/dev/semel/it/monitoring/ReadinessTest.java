package dev.semel.it.monitoring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.BadRecordException;
import dev.semel.Running;
import dev.semel.Semel;
import dev.semel.Topic;
import dev.semel.harness.Wait;
import dev.semel.it.Patience;
import dev.semel.it.PipelineTest;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.GroupState;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a program that embeds Semel learns of it. Ready means able to work. */
class ReadinessTest extends PipelineTest {
  private static void awaitReady(Running running) {
    eventually(() -> assertThat(running.readiness().obstacles()).isEmpty());
  }

  /** Its open transaction keeps every reader from the end of the topic. */
  private KafkaProducer<String, String> blocking(String topic, int partitions) {
    var stranger = kafka.producer(Map.of("transactional.id", "stranger-" + name));
    stranger.initTransactions();
    stranger.beginTransaction();
    IntStream.range(0, partitions)
        .forEach(
            partition ->
                Wait.get(stranger.send(new ProducerRecord<>(topic, partition, "held", "1"))));
    return stranger;
  }

  @Test
  void theStatusAndTheFutureFollowItsLife() throws Exception {
    kafka.createTopic(input, 1);
    Running running = start(copying());
    awaitReady(running);
    assertThat(running.status()).isEqualTo(Running.Status.RUNNING);
    running.stopped().cancel(true);
    running.pause();
    assertThat(running.status()).isEqualTo(Running.Status.PAUSED);
    assertThat(running.stopped()).isNotDone();

    running.close();
    assertThat(running.status()).isEqualTo(Running.Status.STOPPED);
    assertThat(running.stopped()).isCompleted();
    assertThat(running.readiness().obstacles()).containsExactly("It has stopped.");

    kafka.send(input, "k", "not a number");
    Running failing = start(copying());
    assertThatThrownBy(() -> failing.stopped().join())
        .cause()
        .isInstanceOf(BadRecordException.class)
        .isSameAs(failing.failure().orElseThrow());
    assertThat(failing.status()).isEqualTo(Running.Status.FAILED);
    assertThat(failing.readiness().ready()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void aNewInstanceIsReadyOnceItHasItsTasksAndASpareOneAtOnce(String protocol) {
    kafka.createTopic(input, 2);
    sendNumbers(0, 100, 10);
    awaitReady(start(counting(), "group.protocol", protocol, "group.instance.id", "a"));

    Running second =
        start(
            counting(),
            "group.protocol",
            protocol,
            "group.instance.id",
            "b",
            "state.dir",
            scratch.resolve("b"));
    Awaitility.await()
        .atMost(Wait.LIMIT)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(1))
        .until(() -> second.readiness().ready());
    assertThat(Wait.unchecked(() -> kafka.group(name).members()))
        .allMatch(member -> member.assignment().topicPartitions().size() == 1);

    Running spare =
        start(
            counting(),
            "group.protocol",
            protocol,
            "group.instance.id",
            "c",
            "state.dir",
            scratch.resolve("c"));
    awaitReady(spare);
    assertThat(spare.progress()).isEmpty();
  }

  /**
   * Only the slow worker hands a task over. If another did, its rejoin could make the slow one skip
   * a generation, and so drop its tasks without holding the group up.
   */
  @Test
  void aWorkerThatWaitsInARebalanceForASlowOneStaysReady() throws Exception {
    kafka.createTopic(input, 3);
    CountDownLatch stuck = new CountDownLatch(1);
    CountDownLatch release = new CountDownLatch(1);
    pipeline
        .read(numbersIn)
        .map(
            n -> {
              stuck.countDown();
              return Wait.unchecked(() -> release.await(120, TimeUnit.SECONDS)) ? n : -1;
            })
        .write(numbersOut);
    // A hand-over waits for as long as a transaction may take.
    Running slow = start(pipeline, "transaction.timeout.ms", 120_000);
    awaitPartitions(slow, 3);
    Running waiting =
        start(copying(), "state.dir", scratch.resolve("b"), "session.timeout.ms", 4_000);
    awaitPartitions(waiting, 1);
    awaitPartitions(slow, 2);
    sendNumbers(0, 60, 60);
    stuck.await();

    try {
      int earlier = logged().length();
      start(copying(), "state.dir", scratch.resolve("c"));
      eventually(() -> assertThat(logged().substring(earlier)).contains(name + "-0 hands over"));
      start(copying(), "state.dir", scratch.resolve("d"));
      eventually(this::assertRebalancing);

      throughout(
          Duration.ofSeconds(6), () -> assertThat(waiting.readiness().obstacles()).isEmpty());
      assertRebalancing();
    } finally {
      release.countDown();
    }
  }

  private void assertRebalancing() throws Exception {
    assertThat(kafka.group(name).groupState()).isEqualTo(GroupState.PREPARING_REBALANCE);
  }

  @Test
  void itIsNotReadyWhileALookupTableLoads() throws Exception {
    kafka.createTopic(input, 1);
    kafka.createTopic(name + "-table", 1);
    pipeline
        .read(numbersIn)
        .lookup(Topic.json(name + "-table", Long.class), n -> "k", (n, row) -> n)
        .write(numbersOut);
    try (var stranger = blocking(name + "-table", 1)) {
      Running running = start(pipeline);
      eventually(
          () ->
              assertThat(running.readiness().obstacles())
                  .containsExactly("Its lookup tables are loading."));

      stranger.commitTransaction();

      awaitReady(running);
    }
  }

  @Test
  void theAuthorsRegistryHasTheLagOfATaskThatRestores() throws Exception {
    kafka.createTopic(input, 1);
    sendNumbers(0, 3, 1);
    runToEnd(counting());
    sendNumbers(3, 10, 1);
    var registry = new SimpleMeterRegistry();
    try (var stranger = blocking(changelog, 1);
        Running running =
            Semel.configure(counting())
                .settings(Patience.SETTINGS)
                .settings(
                    Map.of("bootstrap.servers", kafka.servers(), "state.dir", scratch.resolve("b")))
                .meterRegistry(registry)
                .start()) {
      eventually(() -> assertThat(registry.get("semel.lag").gauge().value()).isEqualTo(7));
      assertThat(registry.get("semel.tasks.restoring").gauge().value()).isOne();
      assertThat(registry.get("semel.ready").gauge().value()).isZero();
      assertThat(Metrics.globalRegistry.find("semel.lag").tag("pipeline", name).gauges()).isEmpty();

      stranger.abortTransaction();

      awaitReady(running);
      eventually(() -> assertThat(registry.get("semel.lag").gauge().value()).isZero());
    }
    assertThat(registry.getMeters()).isEmpty();
  }
}
