package dev.semel.internal.worker;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.commit.Pace;
import dev.semel.internal.loop.Loop;
import org.junit.jupiter.api.Test;

class CutPolicyTest {
  private final CutPolicy policy = new CutPolicy(ms(10), ms(100), 1_000, 0);

  private static long ms(long millis) {
    return MILLISECONDS.toNanos(millis);
  }

  @Test
  void drainedInputIsCutAfterTheShortGapAndABacklogAfterTheInterval() {
    assertThat(policy.nanosUntilCut(ms(4), 1, true)).isEqualTo(ms(6));
    assertThat(policy.nanosUntilCut(ms(10), 1, true)).isZero();
    assertThat(policy.nanosUntilCut(ms(10), 1, false)).isEqualTo(ms(90));
  }

  @Test
  void whileACommitRunsOnlyAFullEpochIsCutAndOnlyOne() {
    policy.sealed(0, 200, 100);
    assertThat(policy.nanosUntilCut(ms(500), 599, true)).isEqualTo(Loop.UNTIL_MAIL);
    assertThat(policy.nanosUntilCut(0, 600, false)).isZero();
    policy.sealed(0, 200, 100);
    assertThat(policy.nanosUntilCut(0, 600, false)).isEqualTo(Loop.UNTIL_MAIL);
  }

  @Test
  void aLeastIntervalHoldsForABacklogTooButNotForAFullEpoch() {
    var sparing = new CutPolicy(ms(5_000), ms(100), 1_000, 0);
    assertThat(sparing.nanosUntilCut(ms(1_000), 1, true)).isEqualTo(ms(4_000));
    assertThat(sparing.nanosUntilCut(ms(1_000), 1, false)).isEqualTo(ms(4_000));
    assertThat(sparing.nanosUntilCut(ms(1_000), 600, false)).isZero();
  }

  @Test
  void anEpochThatGrewUnderAHigherLimitSaysSo() {
    policy.sealed(0, 200, 100);
    policy.settled(50);
    assertThat(policy.maxOpenBytes()).isEqualTo(50);
    assertThat(policy.sealed(0, 500, 100)).isEqualTo(new Pace.Size(500, Pace.FIRST_BYTES));
    assertThat(policy.sealed(0, 60, 30)).isEqualTo(new Pace.Size(60, 50));
  }

  @Test
  void sealedEpochsTakeRoomFromTheOpenOne() {
    policy.sealed(0, 600, 600);
    assertThat(policy.maxOpenBytes()).isEqualTo(400);
    policy.settled(Pace.FIRST_BYTES);
    assertThat(policy.maxOpenBytes()).isEqualTo(600);
  }
}
