package dev.semel.it.topics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Running;
import dev.semel.harness.Wait;
import dev.semel.it.PipelineTest;
import dev.semel.it.TestKafka;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No record comes for longer than the broker keeps offsets, which is one minute at the least. */
@Tag("chaos")
@Timeout(300)
class OffsetExpiryTest extends PipelineTest {
  private static final int SWEEP_MILLIS = 200;

  private static TestKafka forgetful;

  OffsetExpiryTest() {
    super(forgetful);
  }

  @BeforeAll
  static void startBroker(@TempDir Path directory) {
    forgetful =
        new TestKafka(
            directory,
            Map.of(
                "offsets.retention.minutes",
                "1",
                "offsets.retention.check.interval.ms",
                String.valueOf(SWEEP_MILLIS)));
  }

  @AfterAll
  static void stopBroker() {
    forgetful.close();
  }

  @BeforeEach
  void sendTen() {
    kafka.createTopic(input, 1);
    sendNumbers(0, 10, 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void aPipelineThatWasIdleGoesOnAfterARestart(String protocol) throws Exception {
    Running running = start(counting(), "group.protocol", protocol);
    awaitOutput(numbers(1, 11));
    awaitExpiryOfALaterOffset();
    assertThat(kafka.committed(name)).isEqualTo(10);
    running.close();
    sleep(10 * SWEEP_MILLIS);
    assertThat(kafka.committed(name)).as("the offset, soon after the stop").isEqualTo(10);
    assertThat(kafka.group(name).members()).isEmpty();
    sendNumbers(10, 11, 1);

    runToEnd(counting(), "group.protocol", protocol);

    awaitOutput(numbers(1, 12));
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void aPipelineThatWasStoppedRefusesToStartUntilItsOffsetIsSet(String protocol) throws Exception {
    runToEnd(counting(), "group.protocol", protocol);
    assertThat(kafka.committed(name)).isEqualTo(10);
    awaitExpiry(name);
    sendNumbers(10, 11, 1);

    for (String reset : new String[] {"earliest", "latest"}) {
      assertThat(failureOf(counting(), "group.protocol", protocol, "auto.offset.reset", reset))
          .hasMessageContainingAll(
              input + ", partition 0, is gone",
              "expired",
              "semel replay " + name + " --keep-state");
    }
    awaitOutput(numbers(1, 11));

    setOffset(name);
    runToEnd(counting(), "group.protocol", protocol);
    awaitOutput(numbers(1, 12));
  }

  private void awaitExpiryOfALaterOffset() {
    String witness = name + "-witness";
    setOffset(witness);
    assertThat(kafka.committed(witness)).isEqualTo(10);
    awaitExpiry(witness);
  }

  private void setOffset(String group) {
    var offsets = Map.of(first, new OffsetAndMetadata(10));
    Wait.get(kafka.admin().alterConsumerGroupOffsets(group, offsets).all());
  }

  private void awaitExpiry(String group) {
    Awaitility.await()
        .atMost(Duration.ofMinutes(3))
        .pollInterval(Duration.ofMillis(500))
        .until(() -> kafka.offsets(group).isEmpty());
  }
}
