package dev.semel.testing;

import static dev.semel.testing.Timed.EVENTS;
import static dev.semel.testing.Timed.ROWS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Json;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.testing.Timed.Event;
import dev.semel.window.Windows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A record that was late for some hopping windows, failed to join its frame, and is redriven. */
class RedrivenStragglerTest {
  private static final long START = Timed.at("01:00:00");

  @ParameterizedTest
  @CsvSource({"8, 5", "40, 5", "8, 20", "40, 50"})
  void itCountsInTheWindowsThatAreStillOpen(int frames, int redrivenAt) {
    AtomicBoolean mended = new AtomicBoolean();
    Aggregate<Event, String> texts =
        Aggregate.of(
            Json.serde(String.class),
            "",
            (all, event) -> all + (event.text().equals("straggler") ? "!" : ""),
            (one, other) -> {
              if (!other.isEmpty() && !mended.get()) {
                throw new IllegalStateException("Not yet");
              }
              return one + other;
            });
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(EVENTS, Timed.TIME.disorder(Duration.ZERO))
        .window(
            "all",
            Windows.hopping(Duration.ofSeconds(frames), Duration.ofSeconds(1)),
            Aggregate.distinctCount(Event::text).and(texts, (ids, marks) -> ids + marks))
        .onFailure(OnFailure.deadLetter())
        .map(window -> (window.end().toEpochMilli() - START) / 1_000 + " " + window.value())
        .write(ROWS);
    Simulation simulation = Simulation.withoutFaults().partitions(1).start(pipeline);
    int seconds = 60;
    for (int second = 0; second < seconds; second++) {
      simulation.send(EVENTS, "k", new Event(START + second * 1_000L + 500, "id " + second));
      if (second == 2) {
        simulation.send(EVENTS, "k", new Event(START, "straggler"));
      } else if (second == redrivenAt) {
        assertThat(simulation.deadLetters()).hasSize(1);
        mended.set(true);
        simulation.redrive().records(ROWS);
      }
    }

    List<String> expected = new ArrayList<>();
    for (int end = 1; end < seconds + frames; end++) {
      long ids = IntStream.range(Math.max(0, end - frames), Math.min(end, seconds)).count();
      expected.add(end + " " + (end > redrivenAt && end <= frames ? (ids + 1) + "!" : ids));
    }
    assertThat(Timed.rows(simulation.endInput())).isEqualTo(expected);
  }
}
