package dev.semel.chaos;

import static dev.semel.chaos.cluster.Transaction.Fate.INVISIBLE;
import static dev.semel.chaos.cluster.Transaction.Fate.VISIBLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.chaos.cluster.Transaction;
import dev.semel.chaos.proxy.Delay;
import dev.semel.chaos.proxy.Step;
import dev.semel.chaos.proxy.Trap;
import dev.semel.chaos.rig.Worker;
import org.junit.jupiter.api.Test;

/** A worker cannot tell whether its commit happened. */
class UnknownOutcomeTest extends ScenarioTest {
  @Test
  void aCommitWhoseConnectionIsCutBeforeTheReplyCountsOnce() {
    rig.neverTimeOutTransactions();
    Worker a = rig.run("a");
    Trap commit = rig.hold(a, Step.COMMIT);
    Transaction epoch = rig.openTransaction(a);

    assertThat(commit.deliver()).isEmpty();
    commit.cut();
    rig.awaitProgress();

    assertThat(epoch.fate()).isEqualTo(VISIBLE);
    rig.assertExact();
  }

  @Test
  void aCommitWhoseRepliesAreAllDroppedIsSettledWhileAWorkerJoins() {
    history.countOnly(100);
    history.startTrickle(4_500);
    Worker a = rig.worker("a").set("transaction.timeout.ms", 60_000).set("max.block.ms", 5_000);
    rig.awaitWorking(a.start());
    Trap commit = rig.hold(a, Step.COMMIT);
    Transaction epoch = rig.openTransaction(a);
    Delay producers = cluster.proxy().count("a", Step.NEW_PRODUCER);

    assertThat(commit.deliver()).isEmpty();
    Worker b = rig.worker("b").start();
    a.awaitLog(RECOVERS + ". Kafka failed to commit a transaction");
    rig.await("a new producer", () -> producers.replies() > 0);
    commit.cut();
    rig.awaitWorking(a, b);
    history.stopFlow();
    history.feedUpTo(5_000);

    assertThat(epoch.fate()).isEqualTo(VISIBLE);
    rig.assertExact();
    assertEachKeyCountsUpTo(100, 50);
  }

  @Test
  void aCommitThreadInterruptedAfterTheBrokerHasCommittedDoesNotResend() {
    rig.neverTimeOutTransactions();
    Worker a = rig.run("a");
    Trap commit = rig.hold(a, Step.COMMIT);
    Transaction epoch = rig.openTransaction(a);
    assertThat(commit.deliver()).isEmpty();

    a.interruptCommitThread();
    a.awaitLog(RECOVERS);
    commit.cut();
    rig.awaitProgress();

    assertThat(epoch.fate()).isEqualTo(VISIBLE);
    rig.assertExact();
  }

  @Test
  void aCommitThreadInterruptedBeforeThatResendsAndItsLateCommitIsRefused() {
    rig.neverTimeOutTransactions();
    Worker a = rig.run("a");
    Trap commit = rig.hold(a, Step.COMMIT);
    Transaction epoch = rig.openTransaction(a);

    Trap resend = rig.trap(a, Step.OFFSETS);

    a.interruptCommitThread();
    a.awaitLog(RECOVERS);
    assertThat(epoch.fate()).isEqualTo(INVISIBLE);
    // A coordinator that is busy with the producer answers only "try again", whatever the epoch.
    resend.await();
    assertThat(commit.deliver()).containsAnyElementsOf(TOO_LATE);
    commit.release();
    resend.release();

    rig.assertExact();
  }
}
