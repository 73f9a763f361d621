package dev.semel.it.processing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Running;
import dev.semel.it.Gate;
import dev.semel.it.PipelineTest;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each guarantee has made visible when its worker is caught in the middle of an epoch. */
class GuaranteeTest extends PipelineTest {
  private final Gate gate = new Gate();

  @BeforeEach
  void createInput() {
    kafka.createTopic(input, 1);
  }

  /** Holds the worker before it sends 9, with 0 to 8 sent. */
  private void holdInMidEpoch(String guarantee) throws Exception {
    sendNumbers(0, 10, 1);
    start(copying(), gate.beforeSending("9", "processing.guarantee", guarantee, "linger.ms", 0));
    gate.awaitReached();
    eventually(() -> assertThat(kafka.endOffsets(output).values()).allMatch(end -> end >= 9));
  }

  @Test
  void exactlyOnceShowsOutputsOnlyWithTheirOffsets() throws Exception {
    holdInMidEpoch("exactly_once_v2");

    throughout(
        Duration.ofMillis(500),
        () ->
            assertThat(kafka.values(output))
                .hasSize((int) kafka.committed(name))
                .doesNotContain("9"));
    gate.open();
    awaitOutput(numbers(0, 10));
  }

  @Test
  void atLeastOnceShowsOutputsBeforeTheirOffsets() throws Exception {
    holdInMidEpoch("at_least_once");

    assertThat(kafka.values(output)).isEqualTo(numbers(0, 9));
    assertThat(kafka.committed(name)).isLessThan(9);
    gate.open();
    eventually(() -> assertThat(kafka.committed(name)).isEqualTo(10));
  }

  @Test
  void atMostOnceCommitsOffsetsBeforeTheirOutputs() throws Exception {
    holdInMidEpoch("at_most_once");

    assertThat(kafka.committed(name)).isEqualTo(10);
    assertThat(kafka.values(output)).isEqualTo(numbers(0, 9));
    gate.open();
    awaitOutput(numbers(0, 10));
  }

  @ParameterizedTest
  @CsvSource({
    "at_least_once, classic",
    "at_least_once, consumer",
    "at_most_once, classic",
    "at_most_once, consumer"
  })
  void withNoFailureTheWeakerGuaranteesAreExactAndUseNoTransactions(
      String guarantee, String protocol) throws Exception {
    for (String directory : new String[] {"a", "b"}) {
      sendNumbers(0, 100, 10);
      Running running =
          start(
              counting(),
              "processing.guarantee",
              guarantee,
              "group.protocol",
              protocol,
              "state.dir",
              scratch.resolve(directory),
              "run.to.end",
              true);
      running.await();
    }

    awaitCounts(10, 20);
    assertThat(kafka.endOffsets(output).values()).containsExactly(200L);
  }
}
