package dev.semel.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.window.EventTime;
import dev.semel.window.Windowed;
import dev.semel.window.Windows;
import java.time.Duration;

/** Records are folded before a shuffle only where no one could tell. */
class FoldedShuffleTest {
  private static final Topic<String, Long> IN = Topic.json("in", Long.class);
  private static final Topic<String, Long> OUT = Topic.json("out", Long.class);

  @SimulatedTest(faultSchedules = 3)
  void aWindowsOwnPolicyAppliesToItsAggregate(Simulation simulation) {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(IN, EventTime.ofTimestamps())
        .keyBy(number -> "all")
        .shuffle(Topic.json("together", Long.class))
        .window(
            "sums", Windows.sessions(Duration.ofSeconds(1)), Aggregate.sum(number -> 12 / number))
        .onFailure(OnFailure.deadLetter())
        .map(Windowed::value)
        .write(OUT);

    simulation.start(pipeline).send(IN, "a", 3L).send(IN, "a", 0L).send(IN, "b", 2L).endInput();

    assertThat(simulation.values(OUT, "all")).containsExactly(10L);
    assertThat(simulation.deadLetters()).hasSize(1);
  }
}
