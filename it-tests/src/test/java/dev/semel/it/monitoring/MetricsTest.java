package dev.semel.it.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.OnFailure;
import dev.semel.Running;
import dev.semel.it.PipelineTest;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.Collection;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What a program sees in a registry that it has added to Micrometer's global one. */
class MetricsTest extends PipelineTest {
  private final SimpleMeterRegistry registry = new SimpleMeterRegistry();

  @AfterEach
  void removeRegistry() {
    Metrics.removeRegistry(registry);
  }

  @Test
  void anInstanceReportsItsNativeMemoryUntilItStops() {
    Metrics.addRegistry(registry);
    kafka.createTopic(input, 1);
    sendNumbers(0, 3, 1);

    Running running = start(counting(), "group.instance.id", "here");

    eventually(
        () ->
            assertThat(gauges())
                .singleElement()
                .satisfies(
                    gauge -> {
                      assertThat(gauge.getId().getTag("instance")).isEqualTo("here");
                      assertThat(gauge.value()).isBetween(1.0, (double) (64 << 20));
                    }));
    running.close();
    assertThat(gauges()).isEmpty();
  }

  @Test
  void recordsThatAreReplayedAfterAFailureCountOnceAtEachStep() {
    Metrics.addRegistry(registry);
    kafka.createTopic(input, 1);
    sendNumbers(0, 100, 1);
    pipeline
        .read(numbersIn)
        .map(n -> 100 / (n % 10))
        .onFailure(OnFailure.deadLetter())
        .write(numbersOut);

    start(pipeline);

    eventually(() -> assertThat(kafka.values(output)).hasSize(90));
    assertThat(registry.find("semel.step.records").tag("pipeline", name).functionCounters())
        .map(FunctionCounter::count)
        .containsExactlyInAnyOrder(100.0, 90.0, 90.0);
  }

  private Collection<Gauge> gauges() {
    return registry.find("semel.state.native.bytes").tag("pipeline", name).gauges();
  }
}
