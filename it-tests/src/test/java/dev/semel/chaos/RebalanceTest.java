package dev.semel.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.chaos.proxy.Delay;
import dev.semel.chaos.proxy.Step;
import dev.semel.chaos.proxy.Trap;
import dev.semel.chaos.rig.Protocol;
import dev.semel.chaos.rig.Worker;
import dev.semel.harness.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

/** Workers come and go while others commit. */
class RebalanceTest extends ScenarioTest {
  private static final Duration HAND_OVER_BOUND = Duration.ofSeconds(90);

  @Test
  void aJoinWhileOneEpochCommitsAndTheNextIsProcessedDrainsBoth() {
    rig.neverTimeOutTransactions();
    Worker a = rig.run("a");
    Trap offsets = rig.hold(a, Step.OFFSETS);
    a.awaitProcessing();
    Worker b = rig.worker("b").start();
    a.awaitLog("hands over");

    // Only the classic protocol has moved the generation by now, which makes the worker resend.
    assertThat(offsets.deliver())
        .isEqualTo(protocol == Protocol.CLASSIC ? Set.of(Errors.ILLEGAL_GENERATION) : Set.of());
    offsets.release();
    rig.awaitWorking(a, b);

    assertThat(a.log()).doesNotContain("has lost", "rewinds");
    rig.assertExact();
  }

  @Test
  void anUnsentEpochIsDiscardedWhenItsTaskHasBeenAwayAndComesBack() {
    rig.neverTimeOutTransactions();
    // After half of this it gives its tasks up, committed or not.
    rig.worker("a").set("max.poll.interval.ms", 12_000);
    Worker a = rig.run("a");
    Trap offsets = rig.hold(a, Step.OFFSETS);
    a.awaitProcessing();
    Worker b = rig.worker("b").start();
    rig.awaitCommitBy(b);
    long taken = a.timesLogged("takes the tasks");
    b.stop();
    a.awaitLog("takes the tasks", taken + 1);

    // Under the consumer protocol the group might still take them, so the worker has fenced itself.
    assertThat(offsets.deliver())
        .containsAnyElementsOf(
            protocol == Protocol.CLASSIC ? NOT_THE_OWNER : List.of(Errors.INVALID_PRODUCER_EPOCH));
    offsets.release();
    rig.awaitWorking(a);

    rig.assertExact();
  }

  @Test
  void aHandOverEndsInTimeThoughEachCommitIsAnsweredThreeSecondsLate() {
    history.countOnly(100);
    history.startTrickle(4_500);
    Worker a = rig.worker("a").start();
    rig.awaitWorking(a);
    Delay late = cluster.proxy().delay("a", Step.COMMIT, Duration.ofSeconds(3));
    rig.await("a late reply", () -> late.replies() > 0);

    long begun = System.nanoTime();
    Worker b = rig.worker("b").start();
    rig.awaitCommitBy(b);
    assertThat(Duration.ofNanos(System.nanoTime() - begun)).isLessThan(HAND_OVER_BOUND);
    rig.awaitWorking(a, b);
    assertThat(late.replies()).isGreaterThan(1);
    late.end();
    history.stopFlow();
    history.feedUpTo(5_000);

    rig.assertExact();
    assertEachKeyCountsUpTo(100, 50);
  }

  @Test
  void scalingOutToThreeAndInToAnotherOneMovesAllState() {
    Worker a = rig.run("a");
    Worker b = rig.worker("b").start();
    Worker c = rig.worker("c").start();
    rig.awaitWorking(a, b, c);

    a.stop();
    b.kill();
    rig.awaitWorking(c);

    rig.assertExact();
  }

  @Test
  void ofTwoProcessesOnCopiesOfOneDirectoryOneStopsWithoutADuel() {
    rig.worker("a").withIdentityFromDisk();
    Worker a = rig.run("a");
    Worker twin = rig.worker("twin").withIdentityFromDisk();
    a.freeze();
    a.disk().copyTo(twin.disk());
    a.thaw();
    Delay ofA = cluster.proxy().count("a", Step.NEW_PRODUCER);
    Delay ofTwin = cluster.proxy().count("twin", Step.NEW_PRODUCER);

    twin.start();
    Wait.until("one of them to stop", () -> !a.alive() || !twin.alive());
    Worker loser = a.alive() ? twin : a;

    assertThat(loser.awaitFailure()).contains("Another process runs the pipeline");
    rig.awaitProgress();
    // The twin's start, and at most one recovery of each.
    assertThat(ofA.granted() + ofTwin.granted()).as("new producers").isLessThanOrEqualTo(3);
    rig.assertExact();
  }
}
