package dev.semel.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.chaos.cluster.Stranger;
import dev.semel.chaos.history.History;
import dev.semel.chaos.history.Op;
import dev.semel.chaos.rig.Volume;
import dev.semel.chaos.rig.Worker;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** A store is lost, damaged, full or stale, or its changelog is hard to read. */
class StoreTest extends ScenarioTest {
  @Test
  void aLostStoreIsRestoredPastAnOpenTransactionInItsChangelog() {
    Worker a = rig.run("a");
    var changelog = new TopicPartition(history.changelog(), 0);
    Stranger stranger = rig.own(new Stranger(cluster, changelog, new byte[] {9}, new byte[] {9}));
    history.feed(400);
    rig.awaitCaughtUp();

    a.kill();
    a.disk().lose();
    a.start();
    a.awaitLog("There was no progress since the last report");
    assertThat(a.log())
        .contains("Restoring the task history-0")
        .doesNotContain("Restored the task history-0");
    stranger.abort();
    history.feed(400);

    rig.assertExact();
  }

  @Test
  void aStoreThatMissedCompactedDeletionsIsRebuiltAndNoKeyReturns() {
    List<Integer> doomed = IntStream.range(5_000, 5_008).boxed().toList();
    Map<String, String> hasty =
        Map.of(
            "cleanup.policy", "compact",
            "delete.retention.ms", "6000",
            "segment.ms", "1000",
            "min.cleanable.dirty.ratio", "0.01");
    cluster.topics().create(history.changelog(), History.PARTITIONS, hasty);
    doomed.forEach(key -> history.feed(key, Op.ADD));
    Worker a = rig.run("a");
    a.stop();
    assertThat(History.stateOf(a.disk().entries())).containsKey("k5000");
    Worker b = rig.worker("b").start();
    doomed.forEach(key -> history.feed(key, Op.DELETE));
    rig.awaitCaughtUp();
    rig.await(
        "the removal of the tombstones",
        () -> doomed.stream().map(key -> "k" + key).noneMatch(history.keysInChangelog()::contains));

    b.stop();
    a.start();
    doomed.forEach(key -> history.feed(key, Op.ADD));

    rig.assertExact();
    assertThat(a.log()).contains("may have missed deletions");
  }

  @Test
  void aTableCorruptedUnderARunningTaskIsRebuilt() {
    history.enlargeState();
    history.feed(2_000);
    Worker a = rig.run("a");

    a.freeze();
    assertThat(a.disk().corruptTables()).isPositive();
    a.thaw();
    a.awaitLog("It is rebuilt from its changelog");
    history.feed(1_000);

    rig.assertExact();
  }

  @Test
  void aStoreThatCannotBeOpenedIsRebuilt() {
    Worker a = rig.run("a");
    a.stop();

    assertThat(a.disk().corruptManifests()).isPositive();
    a.start();
    history.feed(200);

    rig.assertExact();
    assertThat(a.log()).contains("cannot be read, and is rebuilt");
  }

  @Test
  void aFullDiskStopsTheWorkerNamingTheDirectoryAndARestartWithRoomIsExact() {
    history.enlargeState();
    Worker a = rig.worker("a");
    Volume volume = a.mountVolume(50);
    rig.run("a");

    volume.fill();
    assertThat(a.awaitFailure()).contains(a.disk().root().toString(), "The disk is full");
    history.stopFlow();
    volume.free();
    a.start();
    history.feed(1_000);

    rig.assertExact();
  }
}
