package dev.semel.internal.time;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class AlignmentTest {
  private final Alignment alignment = new Alignment(1_000);

  @Test
  void aPartitionWaitsOnceItHasTakenEnoughBeyondTheSlowestAndUntilThatCatchesUp() {
    alignment.behind(10);
    alignment.took(600, 20);
    assertThat(alignment.tooFarAhead(20)).isFalse();

    alignment.took(600, 30);
    assertThat(alignment.tooFarAhead(30)).isTrue();

    alignment.behind(20);
    assertThat(alignment.tooFarAhead(30)).isFalse();
  }

  @Test
  void aTimeThatWasRolledBackHoldsNothingBack() {
    alignment.behind(10);
    alignment.took(2_000, 9_999);
    assertThat(alignment.tooFarAhead(10)).isFalse();

    alignment.took(100, 11);
    assertThat(alignment.tooFarAhead(11)).isFalse();
  }
}
