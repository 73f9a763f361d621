package dev.semel.internal.sim;

import org.junit.jupiter.api.Test;

class FailureSeedsTest {
  @Test
  void everyRecordHasOneOutcomeThroughCallsRetriesAndRedrives() {
    SeedsTest.seeds(5).forEach(new FailureScenario());
  }
}
