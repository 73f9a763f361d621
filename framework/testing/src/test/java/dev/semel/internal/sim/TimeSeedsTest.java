package dev.semel.internal.sim;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class TimeSeedsTest {
  @Test
  void everyWindowJoinAndTimerGivesWhatPlainCollectionsDo() {
    Seeds.dividedBy(5).firstTier().forEach(new TimeScenario());
  }

  @Test
  @Tag("slow")
  void soItIsWithTheOtherSeeds() {
    Seeds.dividedBy(5).secondTier().forEach(new TimeScenario());
  }

  /** Its receiver is out of the group, unawares, when nothing is left but to act on a promise. */
  @Test
  void aReadWaitsForAWatermarkThatIsOnlyPromised() {
    new TimeScenario().accept(11_232);
  }
}
