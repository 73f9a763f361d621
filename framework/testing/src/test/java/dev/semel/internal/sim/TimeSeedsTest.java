package dev.semel.internal.sim;

import org.junit.jupiter.api.Test;

class TimeSeedsTest {
  @Test
  void everyWindowJoinAndTimerGivesWhatPlainCollectionsDo() {
    SeedsTest.seeds(5).forEach(new TimeScenario());
  }
}
