package dev.semel.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.window.EventTime;
import org.junit.jupiter.api.Test;

class ContextTest {
  @Test
  void aProcessorAndItsTimersKnowTheKey() {
    var in = Topic.json("in", Long.class);
    var out = Topic.json("out", String.class);
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(in, EventTime.<Long>of(millis -> millis))
        .<String>processWithTimers(
            "timers",
            (message, context) -> {
              context.setEventTimer(message.value());
              context.emit("record of " + context.key());
            },
            (timer, context) -> context.emit("timer of " + context.key()))
        .write(out);

    var simulation =
        Simulation.withoutFaults().start(pipeline).send(in, "a", 1L).send(in, "b", 2L).endInput();

    assertThat(simulation.values(out, "a")).containsExactly("record of a", "timer of a");
    assertThat(simulation.values(out, "b")).containsExactly("record of b", "timer of b");
  }
}
