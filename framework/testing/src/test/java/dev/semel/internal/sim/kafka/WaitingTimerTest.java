package dev.semel.internal.sim.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.testing.Insider;
import dev.semel.testing.Simulation;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class WaitingTimerTest {
  private static final Topic<String, Long> IN = Topic.json("in", Long.class);
  private static final Topic<String, Long> OUT = Topic.json("out", Long.class);

  @Test
  void aRecordThatWaitsForItsRetryStillCancelsATimerThatComesDueMeanwhile() {
    Simulation simulation = Simulation.withoutFaults();
    AtomicInteger attempts = new AtomicInteger();
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .onFailure(OnFailure.stop().afterRetries(20, Duration.ofSeconds(5), Duration.ofSeconds(5)))
        .read(IN)
        .<Long>processWithTimers(
            "reminders",
            (message, context) -> {
              long at = message.timestampMillis() + 1_000 * Math.abs(message.value());
              if (message.value() > 0) {
                context.setClockTimer(at);
              } else if (attempts.incrementAndGet() < 7) {
                if (attempts.get() == 4) {
                  // Simulation.advance would wait for the retries first.
                  Insider.simulator(simulation)
                      .kafka()
                      .world
                      .advancePipelineClock(Duration.ofSeconds(30));
                }
                throw new IllegalStateException("not yet");
              } else {
                context.cancelClockTimer(at);
              }
            },
            (timer, context) -> context.emit(timer.millis() % 60_000 / 1_000))
        .write(OUT);
    simulation.start(pipeline);
    LongStream.of(10, 20, -10).forEach(seconds -> simulation.send(IN, "k", seconds));

    assertThat(simulation.advance(Duration.ofMinutes(1)).values(OUT, "k")).containsExactly(20L);
  }
}
