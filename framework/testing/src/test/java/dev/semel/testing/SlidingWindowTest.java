package dev.semel.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.window.EventTime;
import dev.semel.window.Windows;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SlidingWindowTest {
  private static final Topic<String, Long> IN = Topic.json("in", Long.class);
  private static final Topic<String, String> OUT = Topic.json("out", String.class);
  private static final long START = Instant.parse("2024-06-01T00:00:00Z").toEpochMilli();

  /** A value is a time in its millions, and an id in the rest. */
  private static long timeOf(long value) {
    return value / 1_000_000;
  }

  private static Pipeline sliding(long size, Aggregate<Long, ?> aggregate) {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(
            IN, EventTime.<Long>of(value -> START + timeOf(value)).disorder(Duration.ofMillis(20)))
        .window("recent", Windows.sliding(Duration.ofMillis(size)), aggregate)
        .map(
            window ->
                (window.start().toEpochMilli() - START)
                    + ".."
                    + (window.end().toEpochMilli() - START)
                    + "="
                    + window.value())
        .write(OUT);
    return pipeline;
  }

  @SimulatedTest(faultSchedules = 3)
  void aWindowEndsWithEachRecordAndBeginsAfterIt(Simulation simulation) {
    simulation.start(sliding(10, Aggregate.count()));

    LongStream.of(100, 104, 100, 110, 200)
        .forEach(time -> simulation.send(IN, "k", time * 1_000_000));

    assertThat(simulation.endInput().values(OUT, "k"))
        .containsExactly("91..101=2", "95..105=3", "101..111=2", "105..115=1", "191..201=1");
  }

  @SimulatedTest(faultSchedules = 2)
  void aBusyKeyHasTheResultsOfACountFromScratchAndLeavesNoState(Simulation simulation) {
    Random random = new Random(1);
    List<Long> values = new ArrayList<>();
    for (long time = 20; time < 1_500; time += random.nextInt(3)) {
      values.add((time - random.nextInt(20)) * 1_000_000 + random.nextInt(300));
    }
    LongStream.range(0, 3_000)
        .forEach(id -> values.add(1_500L * 1_000_000 + id)); // Too many for one cell.
    values.add(1_600L * 1_000_000);
    simulation.start(
        sliding(
            700,
            Aggregate.<Long>distinctCount(value -> "" + value % 1_000_000)
                .and(
                    Aggregate.max(value -> value % 1_000_000),
                    (ids, greatest) -> ids + "/" + greatest)));
    values.forEach(value -> simulation.send(IN, "k", value));

    List<String> expected = new ArrayList<>();
    for (long last :
        values.stream()
            .flatMap(value -> Stream.of(timeOf(value), timeOf(value) + 700))
            .distinct()
            .sorted()
            .toList()) {
      TreeSet<Long> ids = new TreeSet<>();
      values.stream()
          .filter(value -> timeOf(value) > last - 700 && timeOf(value) <= last)
          .forEach(value -> ids.add(value % 1_000_000));
      if (!ids.isEmpty()) {
        expected.add((last - 699) + ".." + (last + 1) + "=" + ids.size() + "/" + ids.last());
      }
    }
    assertThat(simulation.endInput().values(OUT, "k")).isEqualTo(expected);
    assertThat(Stored.by(simulation).live()).as("the counters of the task").isLessThan(12);
  }

  @Test
  void aResultThatFailsDoesNotTakeAllOfItsWindowsRecordsAlong() {
    Pipeline pipeline = Pipeline.named("job").onFailure(OnFailure.deadLetter());
    pipeline
        .read(IN, EventTime.<Long>of(value -> START + value))
        .window("recent", Windows.sliding(Duration.ofMinutes(1)), Aggregate.count())
        .map(window -> "" + 1 / (window.value() > 200 && window.value() < 300 ? 0 : 1))
        .write(OUT);
    Simulation simulation = Simulation.withoutFaults().start(pipeline);
    LongStream.range(0, 3_000).forEach(time -> simulation.send(IN, "k", time));

    // A part takes 13 bytes, and without sums the last would have one for each earlier failure.
    assertThat(simulation.deadLetters())
        .hasSize(99)
        .allSatisfy(letter -> assertThat(letter.value()).hasSizeLessThan(13 * 30));
  }
}
