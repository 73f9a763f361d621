package dev.semel.chaos;

import static dev.semel.chaos.cluster.Transaction.Fate.INVISIBLE;
import static dev.semel.chaos.cluster.Transaction.Fate.VISIBLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.chaos.cluster.Transaction;
import dev.semel.chaos.history.History;
import dev.semel.chaos.proxy.Step;
import dev.semel.chaos.proxy.Trap;
import dev.semel.chaos.rig.Flushes;
import dev.semel.chaos.rig.Worker;
import dev.semel.harness.Wait;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** A worker dies, or is told to stop, at a chosen step. */
class KillTest extends ScenarioTest {
  @Test
  void anEpochKilledBeforeItsCommitIsNeverSeenAndTheRestartWaitsForNoTimeout() {
    rig.neverTimeOutTransactions();
    rig.sessionTimeout(Duration.ofMinutes(10));
    Worker a = rig.run("a");
    Trap commit = rig.hold(a, Step.COMMIT);
    Transaction epoch = rig.openTransaction(a);

    a.kill();
    commit.cut();
    a.start();
    rig.awaitProgress();

    assertThat(epoch.fate()).isEqualTo(INVISIBLE);
    rig.assertExact();
  }

  @Test
  void anEpochKilledAfterItsCommitReachesTheStoreThroughTheChangelog() {
    rig.neverTimeOutTransactions();
    Worker a = rig.run("a");
    a.stop();
    rig.awaitWorking(a.start());
    Trap commit = rig.hold(a, Step.COMMIT);
    Transaction epoch = rig.openTransaction(a);
    assertThat(commit.deliver()).isEmpty();

    a.kill();
    commit.cut();
    assertThat(History.stateOf(a.disk().entries())).isNotEmpty().isNotEqualTo(history.state());
    a.start();
    rig.awaitProgress();

    assertThat(a.log()).contains("Restored the task").doesNotContain("rebuilt");
    assertThat(epoch.fate()).isEqualTo(VISIBLE);
    rig.assertExact();
  }

  @Test
  void aStoreKilledInAFlushOpensAndIsFilledUp() throws Exception {
    history.enlargeState();
    Worker a = rig.run("a");

    Flushes.freezeDuringOne(a);
    a.kill();
    a.start();
    history.feed(1_000);
    rig.awaitProgress();

    assertThat(a.log()).contains("Restored the task").doesNotContain("rebuilt");
    rig.assertExact();
  }

  @Test
  void sigtermInACommitFinishesItAndLeavesTheTasksToTheOtherWorker() {
    rig.neverTimeOutTransactions();
    rig.sessionTimeout(Duration.ofMinutes(10));
    Worker a = rig.run("a", "b");
    Trap commit = rig.hold(a, Step.COMMIT);
    Transaction epoch = rig.openTransaction(a);

    a.askToStop();
    Wait.sleep(Duration.ofSeconds(1));
    assertThat(a.alive()).as("it waits for its commit").isTrue();
    commit.release();
    a.awaitCleanExit();
    rig.awaitWorking(rig.worker("b"));

    assertThat(epoch.fate()).isEqualTo(VISIBLE);
    rig.assertExact();
  }
}
