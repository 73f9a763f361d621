package dev.semel.chaos;

import static dev.semel.chaos.cluster.Transaction.Fate.INVISIBLE;
import static dev.semel.chaos.cluster.Transaction.Fate.VISIBLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.chaos.cluster.Transaction;
import dev.semel.chaos.history.History;
import dev.semel.chaos.proxy.Step;
import dev.semel.chaos.proxy.Trap;
import dev.semel.chaos.rig.Worker;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A worker is stopped with SIGSTOP until its tasks have moved, and then goes on. */
class FreezeTest extends ScenarioTest {
  @BeforeEach
  void leaveItToTheWorkersToEndTransactions() {
    rig.neverTimeOutTransactions();
  }

  @Test
  void frozenBeforeItsOffsetsItIsRefusedAndItsStoreIsUntouched() {
    Worker a = rig.run("a");
    Trap offsets = rig.hold(a, Step.OFFSETS);
    a.awaitProcessing();
    a.freeze();
    var committed = history.state();
    rig.awaitWorking(rig.worker("b").start());

    assertThat(offsets.deliver()).containsAnyElementsOf(NOT_THE_OWNER);
    // Or it would bring its store up to date again.
    rig.trap(a, Step.READ_CHANGELOG);
    rig.trap(a, Step.FOLLOW_CHANGELOG);
    a.thaw();
    offsets.release();
    a.awaitLog("has lost the tasks");
    a.terminate();

    assertThat(History.stateOf(a.disk().entries())).isNotEmpty().isEqualTo(committed);
    rig.assertExact();
  }

  @Test
  void frozenAfterItsOffsetsItsEpochIsSeenWholeIfTheCommitComesFirst() {
    Worker a = rig.run("a");
    Trap commit = rig.hold(a, Step.COMMIT);
    Transaction epoch = rig.openTransaction(a);
    a.freeze();
    Worker b = rig.worker("b");
    Trap search = rig.trap(b, Step.FIND_WRITERS);
    b.start();
    search.await();
    rig.awaitOwners(b);
    assertThat(epoch.partitionsOf(history.changelog()))
        .as("the new owner waits with each task of the epoch")
        .isNotEmpty()
        .noneMatch(task -> b.log().contains("Restored the task history-" + task));

    assertThat(commit.deliver()).isEmpty();
    search.release();
    rig.awaitProgress();
    a.thaw();
    commit.release();
    rig.awaitWorking(a, b);

    assertThat(epoch.fate()).isEqualTo(VISIBLE);
    rig.assertExact();
  }

  @Test
  void frozenAfterItsOffsetsItsEpochIsNeverSeenIfTheNewOwnerComesFirst() {
    history.countOnly(100);
    Worker a = rig.worker("a").start();
    history.feed(5_000);
    rig.awaitCaughtUp();
    Worker b = rig.worker("b").start();
    rig.awaitWorking(a, b);
    Trap commit = rig.trap(a, Step.COMMIT);
    history.feedUpTo(7_500);
    commit.await();
    Transaction epoch = rig.openTransaction(a);

    a.freeze();
    rig.awaitWorking(b);
    assertThat(b.log()).contains("Ending the open transactions of [" + a.transactionalId());
    a.thaw();
    assertThat(commit.deliver()).containsAnyElementsOf(TOO_LATE);
    commit.release();
    rig.awaitOwners(a, b);
    history.feedUpTo(10_000);

    assertThat(epoch.fate()).isEqualTo(INVISIBLE);
    rig.assertExact();
    assertEachKeyCountsUpTo(100, 100);
  }
}
