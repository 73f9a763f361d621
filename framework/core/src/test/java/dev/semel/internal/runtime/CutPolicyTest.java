package dev.semel.internal.runtime;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CutPolicyTest {
  private final CutPolicy policy = new CutPolicy(MILLISECONDS.toNanos(100), 1_000);

  @Test
  void drainedInputIsCutAfterTheShortGapAndABacklogAfterTheInterval() {
    assertThat(policy.nanosUntilCut(MILLISECONDS.toNanos(4), 1, true, 0))
        .isEqualTo(MILLISECONDS.toNanos(6));
    assertThat(policy.nanosUntilCut(MILLISECONDS.toNanos(10), 1, true, 0)).isZero();
    assertThat(policy.nanosUntilCut(MILLISECONDS.toNanos(10), 1, false, 0))
        .isEqualTo(MILLISECONDS.toNanos(90));
  }

  @Test
  void whileACommitRunsOnlyAFullEpochIsCutAndOnlyOne() {
    assertThat(policy.nanosUntilCut(MILLISECONDS.toNanos(500), 999, true, 1))
        .isEqualTo(Loop.UNTIL_MAIL);
    assertThat(policy.nanosUntilCut(0, 1_000, false, 1)).isZero();
    assertThat(policy.nanosUntilCut(0, 1_000, false, 2)).isEqualTo(Loop.UNTIL_MAIL);
  }
}
