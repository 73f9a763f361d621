package dev.semel.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.chaos.cluster.Flavor;
import dev.semel.chaos.cluster.Group;
import dev.semel.chaos.history.Op;
import dev.semel.chaos.rig.Worker;
import dev.semel.harness.Wait;
import java.time.Duration;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** A pipeline is idle for longer than the brokers remember things. */
class ExpiryTest extends ScenarioTest {
  @Override
  Flavor flavor() {
    return Flavor.FORGETFUL;
  }

  @Test
  void aRecordAfterTheTransactionalIdHasExpiredCountsOnceWithoutARestart() {
    Worker a = rig.worker("a").start();
    history.feed(0, Op.ADD);
    rig.awaitCaughtUp();
    long producerId = cluster.transaction(a.transactionalId()).producerId();
    Wait.sleep(Duration.ofSeconds(30));
    awaitExpiryOf(a);

    history.feed(0, Op.ADD);
    rig.awaitCaughtUp();

    assertThat(cluster.transaction(a.transactionalId()).producerId()).isNotEqualTo(producerId);
    rig.assertExact();
    assertEachKeyCountsUpTo(1, 2);
  }

  @Test
  void aShortStopAfterIdlingPastTheOffsetRetentionLosesNoOffset() {
    Worker a = rig.run("a");
    history.stopFlow();
    history.feedAborted();
    var ends = cluster.topics().ends(cluster.topics().partitions(history.input()));
    rig.await("a lag of 0", () -> rig.group().hasReached(cluster.topics().ends(ends.keySet())));
    // Its offset is younger than the pipeline's, so its expiry shows that the retention has passed.
    Group witness = new Group(cluster, "witness-" + rig.name());
    witness.moveTo(new TopicPartition(history.input(), 0), 0);
    rig.await("the expiry of offsets", () -> witness.committed().isEmpty());
    awaitExpiryOf(a);

    a.stop();
    Wait.sleep(Duration.ofSeconds(3)); // Several of the broker's sweeps.

    assertThat(rig.group().offsets()).isEqualTo(cluster.topics().ends(ends.keySet()));
    rig.awaitWorking(a.start());
    rig.assertExact();
  }

  private void awaitExpiryOf(Worker worker) {
    rig.await(
        "the expiry of " + worker.transactionalId(),
        () ->
            cluster.admin().listTransactions().all().get().stream()
                .noneMatch(known -> known.transactionalId().equals(worker.transactionalId())));
  }
}
