package dev.semel.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.chaos.history.History;
import dev.semel.chaos.history.Op;
import dev.semel.chaos.proxy.Step;
import dev.semel.chaos.proxy.Trap;
import dev.semel.chaos.rig.Worker;
import dev.semel.harness.Child;
import dev.semel.harness.Wait;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** The cluster is slow, is restarted or is away, and no worker needs help to get past that. */
class ClusterTroubleTest extends ScenarioTest {
  private static final List<Integer> BROKERS = List.of(1, 2, 3);

  @Test
  void aQuotaComesThatNoEpochOfThePresentSizeFits() {
    history.enlargeState();
    history.feed(8_000); // Epochs grow only while they are full, so this must take several.
    Worker a = rig.worker("a").set("state.memory.bytes", 256 << 20).start();
    rig.awaitCaughtUp();
    // Until the brokers have forgotten that, or they would charge the next small epoch for it.
    Wait.sleep(Duration.ofSeconds(12));
    List<String> producer = List.of("a-" + a.transactionalId());
    // Each broker has this quota. Its share of one epoch takes several times the timeout.
    int quota = 10_000;
    cluster.setQuota(producer, (double) quota);

    Trap commit = rig.trap(a, Step.COMMIT);
    history.nudge();
    commit.await();
    history.feed(1_000); // Five megabytes of changes, which pile up behind the held commit.
    Wait.sleep(Duration.ofSeconds(1));
    commit.release();
    a.awaitLog("goes on with smaller epochs");
    long before = committedRecords();
    // A broker takes a request of any size, and is then deaf for as long as that needs at the
    // quota. These are the bytes of a broker that leads half of the changelog's partitions.
    Duration deaf = Duration.ofSeconds(2_500_000 / quota);
    rig.await("the end of the throttle", deaf, () -> committedRecords() > before);
    rig.await("commits under the quota", () -> committedRecords() >= before + 100);

    cluster.setQuota(producer, null);
    rig.assertExact();
  }

  @Test
  void theBrokersAndThenTheWorkersAreRestartedInTurn() {
    rig.run("a", "b");

    for (int broker : BROKERS) {
      cluster.stop(broker);
      rig.awaitProgress();
      cluster.heal();
    }
    for (Worker worker : rig.running()) {
      worker.stop();
      worker.start();
      rig.awaitWorking(rig.worker("a"), rig.worker("b"));
    }

    rig.assertExact();
  }

  @Test
  void theOtherTasksStartAndGoOnWhileAnInputPartitionHasNoLeader() {
    var orphan = new TopicPartition(history.input(), 0);
    history.feed(400);
    orphan(orphan);
    IntStream.range(1, History.PARTITIONS).forEach(key -> history.feed(key, Op.ADD));
    Map<TopicPartition, Long> others = new HashMap<>(history.fed());
    others.remove(orphan);

    rig.worker("a").start();
    rig.await("the other partitions to be committed", () -> rig.group().hasReached(others));

    Child status = rig.semel("status");
    assertThat(status.awaitExit()).as(status.log()).isZero();
    assertThat(status.log()).contains("No leader answers for " + orphan);
    cluster.heal();
    rig.awaitProgress();
    rig.assertExact();
  }

  @Test
  void commitsWaitWhileAnOutputPartitionHasNoLeader() {
    Worker a = rig.worker("a").set("transaction.timeout.ms", 5_000).start();
    rig.awaitProgress();
    orphan(new TopicPartition(history.output(), 0));

    history.feed(2_000);
    a.awaitLog(RECOVERS, 3);

    cluster.heal();
    rig.assertExact();
  }

  /** Leaves a partition with one replica, and kills its broker. */
  private void orphan(TopicPartition partition) {
    cluster.topics().set(partition.topic(), "min.insync.replicas", 1);
    cluster.topics().reassign(partition, List.of(3));
    cluster.kill(3);
    cluster.awaitGone(3);
  }

  @Test
  void allBrokersAreAwayForLongerThanEveryTimeout() {
    // These are five minutes by default. The longest of the others is one.
    rig.set("max.poll.interval.ms", 30_000);
    rig.set("metadata.recovery.rebootstrap.trigger.ms", 30_000);
    rig.set("metadata.max.age.ms", 30_000);
    rig.set("num.standby.replicas", 1);
    Worker a = rig.run("a", "b");
    history.stopFlow();
    Trap commit = rig.trap(a, Step.COMMIT);
    history.feed(400);
    commit.await();

    BROKERS.forEach(cluster::kill);
    commit.cut();
    Wait.sleep(Duration.ofSeconds(90));
    assertThat(a.log()).contains(RECOVERS);
    cluster.heal();

    rig.awaitWorking(a, rig.worker("b"));
    rig.assertExact();
  }

  private long committedRecords() {
    return rig.group().offsets().values().stream().mapToLong(Long::longValue).sum();
  }
}
