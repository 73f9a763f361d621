package dev.semel.it.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Running;
import dev.semel.SemelException;
import dev.semel.chaos.workload.Flow;
import dev.semel.harness.Wait;
import dev.semel.it.Gate;
import dev.semel.it.PipelineTest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.MemberToRemove;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Rebalances and fencing, under both group protocols. */
@ParameterizedClass
@ValueSource(strings = {"classic", "consumer"})
class GroupTest extends PipelineTest {
  private static final int KEYS = 100;

  @Parameter String protocol;

  @BeforeEach
  void createInput() {
    kafka.createTopic(input, 4);
  }

  private Running member(String id, Object... more) {
    var settings = new ArrayList<>(List.of(more));
    settings.addAll(
        List.of(
            "group.protocol", protocol, "group.instance.id", id, "state.dir", scratch.resolve(id)));
    if (protocol.equals("classic")) {
      settings.addAll(List.of("heartbeat.interval.ms", 200));
    }
    return start(counting(), settings.toArray());
  }

  /** Sends rounds of one record for each key while {@code events} runs, and returns how many. */
  private int underLoad(Runnable events) {
    var rounds = new AtomicInteger();
    var load =
        new Flow(
            Duration.ofMillis(20),
            () -> {
              sendNumbers(0, KEYS, KEYS);
              rounds.incrementAndGet();
            });
    try {
      events.run();
    } finally {
      load.stop();
    }
    return rounds.get();
  }

  @Test
  void instancesAndWorkersComeAndGoUnderLoad() {
    int rounds =
        underLoad(
            () -> {
              Running a = member("a");
              awaitPartitions(a, 4);
              Running b = member("b", "num.workers", 3);
              awaitPartitions(b, 3);
              awaitPartitions(a, 1);
              a.close();
              awaitPartitions(b, 4);
              Running again = member("a");
              awaitPartitions(again, 1);
              b.close();
              awaitPartitions(again, 4);
            });

    awaitCounts(KEYS, rounds);
  }

  @Test
  void aFencedProducerIsReplacedAndItsEpochAppearsOnce() {
    Running running = member("a");
    int rounds =
        underLoad(
            () -> {
              for (int i = 0; i < 5; i++) {
                long before = kafka.committed(name);
                eventually(() -> assertThat(kafka.committed(name)).isGreaterThan(before));
                Wait.get(kafka.admin().fenceProducers(List.of(name + ":a")).all());
              }
            });

    awaitCounts(KEYS, rounds);
    assertThat(running.progress()).hasSize(4);
  }

  @Test
  void anEpochThatOutlivesItsTransactionIsSentAgain() throws Exception {
    sendNumbers(0, 3 * KEYS, KEYS);
    var gate = new Gate();
    member("a", gate.beforeSending("2", "transaction.timeout.ms", 1_000));
    gate.awaitReached();
    eventually(
        () ->
            assertThat(
                    Wait.get(kafka.admin().describeTransactions(List.of(name + ":a")).all())
                        .values())
                .allMatch(transaction -> transaction.state().toString().equals("CompleteAbort")));

    gate.open();

    awaitCounts(KEYS, 3);
  }

  @Test
  void aNewOwnerWaitsForAZombiesOpenTransactionAndTheZombieRejoins() throws Exception {
    sendNumbers(0, 3 * KEYS, KEYS);
    var gate = new Gate();
    Running zombie =
        member(
            "a",
            gate.beforeSending(
                "2", "max.poll.interval.ms", 4_000, "transaction.timeout.ms", 600_000));
    gate.awaitReached();
    evict("a");
    // If the other came first, it would rightly keep the tasks that it could start meanwhile.
    eventually(
        () ->
            assertThat(kafka.group(name).members())
                .singleElement()
                .matches(member -> member.assignment().topicPartitions().size() == 4));
    Running other = member("b");
    eventually(
        () ->
            assertThat(kafka.group(name).members())
                .hasSize(2)
                .allMatch(member -> member.assignment().topicPartitions().size() == 2));
    sendNumbers(0, KEYS, KEYS);

    // At least one task is in the open transaction, and cannot start anywhere.
    throughout(
        Duration.ofSeconds(1),
        () -> assertThat(zombie.progress().size() + other.progress().size()).isLessThan(4));
    gate.open();

    awaitCounts(KEYS, 4);
    awaitPartitions(zombie, 2);
    awaitPartitions(other, 2);
  }

  @Test
  void aDeadWritersOpenTransactionIsEndedLongBeforeItsTimeout() throws Exception {
    sendNumbers(0, KEYS, KEYS);
    runToEnd(counting(), "group.protocol", protocol);
    sendNumbers(0, KEYS, KEYS);
    var dead =
        kafka.producer(
            Map.of("transactional.id", name + ":dead", "transaction.timeout.ms", 600_000));
    try {
      dead.initTransactions();
      dead.beginTransaction();
      @SuppressWarnings("removal") // Outside any generation, which an empty group accepts.
      var group = new ConsumerGroupMetadata(name);
      dead.sendOffsetsToTransaction(Map.of(first, new OffsetAndMetadata(0)), group);

      member("b");

      awaitCounts(KEYS, 2);
    } finally {
      dead.close(Duration.ZERO);
    }
  }

  @Test
  void anEvictedWorkerDropsItsWorkAndRejoinsByItself() {
    Running running = member("a");
    int rounds =
        underLoad(
            () -> {
              for (int i = 0; i < 3; i++) {
                long before = kafka.committed(name);
                eventually(() -> assertThat(kafka.committed(name)).isGreaterThan(before + KEYS));
                evict("a");
                eventually(() -> assertThat(kafka.group(name).members()).hasSize(1));
              }
            });

    awaitCounts(KEYS, rounds);
    awaitPartitions(running, 4);
  }

  @Test
  void ofTwoInstancesFromCopiesOfOneDirectoryOneStopsAndIsToldWhy() throws Exception {
    Running original = start(counting(), "group.protocol", protocol);
    sendNumbers(0, KEYS, KEYS);
    awaitCounts(KEYS, 1);
    Path copy = Files.createDirectories(scratch.resolve("copy").resolve(name));
    Files.copy(scratch.resolve("a").resolve(name).resolve("identity"), copy.resolve("identity"));

    Running twin = start(counting(), "group.protocol", protocol, "state.dir", copy.getParent());
    sendNumbers(0, KEYS, KEYS);

    assertThatThrownBy(() -> CompletableFuture.anyOf(stopOf(original), stopOf(twin)).join())
        .hasStackTraceContaining(SemelException.class.getName())
        .hasStackTraceContaining("copy of the other's");
    sendNumbers(0, KEYS, KEYS);
    awaitCounts(KEYS, 3);
  }

  private static CompletableFuture<Object> stopOf(Running running) {
    return CompletableFuture.supplyAsync(
        () ->
            Wait.unchecked(
                () -> {
                  running.await();
                  return null;
                }),
        task -> new Thread(task).start());
  }

  private void evict(String id) {
    var options = new RemoveMembersFromConsumerGroupOptions(List.of(new MemberToRemove(id)));
    Wait.get(kafka.admin().removeMembersFromConsumerGroup(name, options).all());
  }
}
