package dev.semel.it.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Running;
import dev.semel.it.Gate;
import dev.semel.it.PipelineTest;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Standbys, moves that wait for warm state, and work that goes on through a rebalance. */
class StandbyTest extends PipelineTest {
  private static final int KEYS = 60;
  private static final int PARTITIONS = 6;

  @BeforeEach
  void createInput() {
    kafka.createTopic(input, PARTITIONS);
  }

  private Running member(String id, Object... more) {
    var settings = new ArrayList<>(List.of(more));
    settings.addAll(List.of("group.instance.id", id, "state.dir", scratch.resolve(id)));
    return start(counting(), settings.toArray());
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void survivorsTakeOverFromTheirStandbysWithNothingToRestore(String protocol) throws Exception {
    Object[] settings = {"group.protocol", protocol, "num.standby.replicas", 1};
    List<Running> all =
        List.of(member("a", settings), member("b", settings), member("c", settings));
    awaitEvenShares(all);
    sendNumbers(0, 3 * KEYS, KEYS);
    awaitCounts(KEYS, 3);

    awaitStandbysLevel(PARTITIONS);
    all.get(0).close();
    awaitPartitions(all.get(1), 3);
    awaitPartitions(all.get(2), 3);
    sendNumbers(0, KEYS, KEYS);

    awaitCounts(KEYS, 4);
    assertThat(StandbyConsumers.recordsRestored(name)).isZero();
  }

  @Test
  void withoutAStandbyASurvivorHasToRestore() throws Exception {
    List<Running> all = List.of(member("a"), member("b"));
    awaitEvenShares(all);
    sendNumbers(0, KEYS, KEYS);
    awaitCounts(KEYS, 1);

    all.get(0).close();
    awaitPartitions(all.get(1), PARTITIONS);

    assertThat(StandbyConsumers.recordsRestored(name)).isPositive();
  }

  /** All at once, since each may pass through its share on the way to another. */
  private static void awaitEvenShares(List<Running> members) {
    eventually(
        () ->
            assertThat(members)
                .allSatisfy(
                    member -> assertThat(member.progress()).hasSize(PARTITIONS / members.size())));
  }

  private void awaitStandbysLevel(int count) {
    eventually(
        () -> {
          var ends = kafka.endOffsets(changelog);
          assertThat(StandbyConsumers.positions(name))
              .filteredOn(
                  at -> at.getValue().equals(ends.get(new TopicPartition(changelog, at.getKey()))))
              .hasSizeGreaterThanOrEqualTo(count);
        });
  }

  @Test
  void aTaskStaysWithItsOwnerUntilTheNewcomerIsWarm() throws Exception {
    Running owner = member("a");
    sendNumbers(0, KEYS, KEYS);
    awaitCounts(KEYS, 1);

    Gate slowRestore = new Gate();
    Running newcomer =
        member(
            "b",
            "metric.reporters",
            StandbyConsumers.Holding.class.getName(),
            "custom.gate",
            slowRestore);
    slowRestore.awaitReached();
    sendNumbers(0, KEYS, KEYS);
    awaitCounts(KEYS, 2);
    throughout(Duration.ofSeconds(2), () -> assertThat(owner.progress()).hasSize(PARTITIONS));
    assertThat(kafka.group(name).members()).hasSize(2);

    slowRestore.open();
    awaitPartitions(newcomer, PARTITIONS / 2);
    awaitPartitions(owner, PARTITIONS / 2);
    sendNumbers(0, KEYS, KEYS);
    awaitCounts(KEYS, 3);
  }

  @Test
  void tasksThatDoNotMoveCommitWhileARebalanceWaitsForAMember() throws Exception {
    Running steady = member("a");
    awaitPartitions(steady, PARTITIONS);

    // A plain consumer that has stopped polling holds up every rebalance. It reads no input.
    kafka.createTopic(name + "-other", 1);
    Map<String, Object> config =
        Map.of(
            "bootstrap.servers",
            kafka.servers(),
            "group.id",
            name,
            "partition.assignment.strategy",
            Bystander.class.getName(),
            "key.deserializer",
            ByteArrayDeserializer.class,
            "value.deserializer",
            ByteArrayDeserializer.class);
    var laggard = new KafkaConsumer<byte[], byte[]>(config);
    try {
      laggard.subscribe(List.of(name + "-other"));
      eventually(
          () -> {
            laggard.poll(Duration.ofMillis(20));
            assertThat(laggard.assignment()).isNotEmpty();
          });
      Running newcomer = member("b");
      eventually(
          () ->
              assertThat(kafka.group(name).groupState()).isEqualTo(GroupState.PREPARING_REBALANCE));

      sendNumbers(0, 2 * KEYS, KEYS);
      awaitCounts(KEYS, 2);
      assertThat(kafka.group(name).groupState()).isEqualTo(GroupState.PREPARING_REBALANCE);
      assertThat(newcomer.progress()).isEmpty();
    } finally {
      laggard.close(CloseOptions.timeout(Duration.ofSeconds(5)));
    }
  }

  /** Speaks Semel's protocol by name, and is never the leader. */
  public static final class Bystander extends CooperativeStickyAssignor {
    @Override
    public String name() {
      return "semel";
    }

    @Override
    public ByteBuffer subscriptionUserData(Set<String> topics) {
      return null;
    }
  }
}
