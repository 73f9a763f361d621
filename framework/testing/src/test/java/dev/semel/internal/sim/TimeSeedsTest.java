package dev.semel.internal.sim;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class TimeSeedsTest {
  @Test
  void everyWindowJoinAndTimerGivesWhatPlainCollectionsDo() {
    Long only = Long.getLong("semel.seed");
    LongStream seeds =
        only == null
            ? LongStream.rangeClosed(1, Integer.getInteger("semel.seeds", 1_000) / 5)
            : LongStream.of(only);
    seeds.parallel().forEach(new TimeScenario());
  }
}
