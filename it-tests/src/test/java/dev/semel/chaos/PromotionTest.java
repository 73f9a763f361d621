package dev.semel.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.chaos.proxy.Step;
import dev.semel.chaos.proxy.Trap;
import dev.semel.chaos.rig.Worker;
import dev.semel.harness.Wait;
import java.time.Duration;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** A standby takes over when it holds only the beginning of a committed epoch. */
class PromotionTest extends ScenarioTest {
  private static final int KEYS = 400;

  /** Enough to get past what came before the epoch, and far too few to get through it. */
  private static final int FETCHES = 20;

  @Test
  void aStandbyInTheMiddleOfAnEpochIsMadeWholeBeforeItProcesses() {
    history.countOnly(KEYS);
    rig.set("num.standby.replicas", 1);
    // One record in a batch, and one batch in a fetch.
    Worker a = rig.worker("a").set("batch.size", 1).start();
    Worker b = rig.worker("b").set("max.partition.fetch.bytes", 1).start();
    rig.awaitWorking(a, b);
    b.awaitLog("is warm.", 2);
    Trap standby = rig.hold(b, Step.FOLLOW_CHANGELOG);
    history.feed(KEYS);
    rig.awaitCaughtUp();
    for (int i = 0; i < FETCHES; i++) {
      Trap next = rig.trap(b, Step.FOLLOW_CHANGELOG);
      standby.release();
      standby = next.await();
    }
    Trap restore = rig.trap(b, Step.READ_CHANGELOG);
    long restoredBefore = restoredRecords(b);

    a.kill();
    history.feed(KEYS);
    restore.await();
    Wait.sleep(Duration.ofSeconds(2));
    assertThat(rig.group().hasReached(history.fed())).as("processed on half an epoch").isFalse();
    restore.release();
    standby.release();

    rig.assertExact();
    assertThat(restoredRecords(b) - restoredBefore)
        .as("what the standbys lacked of their half of the keys")
        .isStrictlyBetween(0L, KEYS / 2L);
  }

  private static long restoredRecords(Worker worker) {
    return Pattern.compile("Restored the task \\S+ from (\\d+)")
        .matcher(worker.log())
        .results()
        .mapToLong(match -> Long.parseLong(match.group(1)))
        .sum();
  }
}
