package dev.semel.chaos;

import static dev.semel.chaos.cluster.Transaction.Fate.INVISIBLE;
import static dev.semel.chaos.cluster.Transaction.Fate.VISIBLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.chaos.cluster.Transaction;
import dev.semel.chaos.proxy.Step;
import dev.semel.chaos.proxy.Trap;
import dev.semel.chaos.rig.Worker;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A broker dies in the middle of a commit, and stays dead while the pipeline goes on. */
class BrokerDeathTest extends ScenarioTest {
  private Worker a;

  @BeforeEach
  void startWorker() {
    rig.set("transaction.timeout.ms", 60_000);
    a = rig.run("a");
  }

  @Test
  void aPartitionLeaderDiesWithRecordsTakenButNotAcknowledged() {
    Trap records = rig.hold(a, Step.RECORDS);
    records.deliver();

    cluster.kill(records.broker());
    records.cut();

    assertResumesWithout(records.broker());
  }

  @Test
  void theGroupCoordinatorDiesWithOffsetsPending() {
    Trap commit = rig.hold(a, Step.COMMIT);
    Transaction epoch = rig.openTransaction(a);
    int coordinator = rig.group().coordinator();

    cluster.kill(coordinator);
    commit.release();

    assertResumesWithout(coordinator);
    assertThat(rig.group().coordinator()).isNotEqualTo(coordinator);
    assertThat(epoch.fate()).isIn(VISIBLE, INVISIBLE);
  }

  @Test
  void theTransactionCoordinatorDiesWithACommitTakenButNotAcknowledged() {
    Trap commit = rig.hold(a, Step.COMMIT);
    Transaction epoch = rig.openTransaction(a);
    int coordinator = cluster.transaction(a.transactionalId()).coordinatorId();
    assertThat(commit.broker()).isEqualTo(coordinator);
    assertThat(commit.deliver()).isEmpty();

    cluster.kill(coordinator);
    commit.cut();

    assertResumesWithout(coordinator);
    assertThat(cluster.transaction(a.transactionalId()).coordinatorId()).isNotEqualTo(coordinator);
    assertThat(epoch.fate()).isEqualTo(VISIBLE);
  }

  private void assertResumesWithout(int broker) {
    cluster.awaitGone(broker);
    rig.awaitProgress();
    rig.assertExact();
  }
}
