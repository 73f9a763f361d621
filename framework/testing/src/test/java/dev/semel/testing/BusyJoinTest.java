package dev.semel.testing;

import static dev.semel.testing.Timed.EVENTS;
import static dev.semel.testing.Timed.ROWS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.testing.Timed.Event;
import dev.semel.window.Join;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An interval join of one key, whose records come in bursts that mostly just miss each other. */
class BusyJoinTest {
  private static final long START = Timed.at("01:00:00");
  private static final long WITHIN = 10_000;

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void everyPairIsFoundOnceThoughRecordsFailOnTheWay(int seed) {
    Pipeline pipeline = Pipeline.named("job").onFailure(OnFailure.deadLetter());
    var events = pipeline.read(EVENTS, Timed.TIME.disorder(Duration.ofMinutes(1)));
    events
        .filter(event -> event.text().startsWith("left"))
        .join(
            events.filter(event -> event.text().startsWith("right")),
            Join.within("join", Duration.ofMillis(WITHIN), Duration.ofMillis(WITHIN)),
            (left, right) -> left.text() + " " + right.text())
        .write(ROWS);
    events
        .map(event -> event.text().substring(event.text().endsWith("77") ? -1 : 0))
        .filter(n -> false)
        .write(ROWS);
    Simulation simulation =
        (seed == 0 ? Simulation.withoutFaults() : Simulation.withFaults(seed))
            .partitions(1)
            .start(pipeline);

    Random random = new Random(seed);
    List<Event> lefts = new ArrayList<>();
    List<Event> rights = new ArrayList<>();
    for (int n = 0; n < 2_000; n++) {
      boolean left = random.nextBoolean();
      // The left side drifts toward the right one, and a few records stray.
      long millis =
          random.nextInt(400) == 0
              ? random.nextInt(20_000)
              : (left ? n : 11_900 + n / 20) + random.nextInt(60);
      Event event = new Event(START + millis, (left ? "left " : "right ") + n);
      simulation.send(EVENTS, "k", event);
      if (n % 100 != 77) {
        (left ? lefts : rights).add(event);
      }
    }

    List<String> pairs = new ArrayList<>();
    for (Event left : lefts) {
      rights.stream()
          .filter(right -> Math.abs(left.millis() - right.millis()) <= WITHIN)
          .forEach(right -> pairs.add(left.text() + " " + right.text()));
    }
    assertThat(Timed.rows(simulation).stream().sorted().toList())
        .isNotEmpty()
        .isEqualTo(pairs.stream().sorted().toList());
  }
}
