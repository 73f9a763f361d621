package dev.semel.internal.sim;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class FailureSeedsTest {
  @Test
  void everyRecordHasOneOutcomeThroughCallsRetriesAndRedrives() {
    Seeds.dividedBy(5).firstTier().forEach(new FailureScenario());
  }

  @Test
  @Tag("slow")
  void soItIsWithTheOtherSeeds() {
    Seeds.dividedBy(5).secondTier().forEach(new FailureScenario());
  }
}
