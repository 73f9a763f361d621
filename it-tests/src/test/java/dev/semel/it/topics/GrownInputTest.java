package dev.semel.it.topics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.SemelException;
import dev.semel.harness.Wait;
import dev.semel.it.PipelineTest;
import dev.semel.state.State;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An input grows from two partitions to three, so keys arrive where their state is not. */
class GrownInputTest extends PipelineTest {
  private static final int KEYS = 20;

  private Map<String, Integer> homes;

  @BeforeEach
  void sendEachKeyOnce() {
    kafka.createTopic(input, 2);
    homes = sendEachKey("0");
  }

  @Test
  void stateWhileStopped() throws Exception {
    runToEnd(counting());
    growAndSendAgain();

    assertStoppedInTime(failureOf(counting()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void stateWhileRunning(String protocol) {
    Running running = start(counting(), "group.protocol", protocol);
    awaitCounts(KEYS, 1);

    growAndSendAgain();

    assertStoppedInTime(failureOf(running));
  }

  @Test
  void stateThatIsOnlyScannedWhileRunning() {
    pipeline
        .read(numbersIn)
        .mapWithState(
            State.map("seen", Serdes.Long(), Serdes.Long()),
            (n, seen) -> {
              seen.put(n, n);
              long count = 0;
              for (var unused : seen) {
                count++;
              }
              return count;
            })
        .write(numbersOut);
    Running running = start(pipeline);
    awaitCounts(KEYS, 1);

    growAndSendAgain();

    assertStoppedInTime(failureOf(running));
  }

  @Test
  void noStateWhileStopped() throws Exception {
    runToEnd(incrementing());
    growAndSendAgain();

    runToEnd(incrementing(), "auto.offset.reset", "latest");

    awaitBothRecordsOfEachKey();
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void noStateWhileRunning(String protocol) throws Exception {
    runToEnd(incrementing(), "group.protocol", protocol);
    Running running =
        start(
            incrementing(),
            "group.protocol",
            protocol,
            "auto.offset.reset",
            "latest",
            "metadata.max.age.ms",
            1_000);
    awaitPartitions(running, 2);

    growAndSendAgain();

    awaitBothRecordsOfEachKey();
  }

  private Pipeline incrementing() {
    Pipeline job = Pipeline.named(name);
    job.read(numbersIn).map(n -> n + 1).write(numbersOut);
    return job;
  }

  private void growAndSendAgain() {
    kafka.growTopic(input, 3);
    Map<String, Integer> now = sendEachKey("1");
    assertThat(now).containsValue(2);
    assertThat(now.keySet())
        .as("a key moves between the two partitions that are read already")
        .anyMatch(key -> now.get(key) < 2 && !now.get(key).equals(homes.get(key)));
  }

  /** Uses a new producer, which knows today's partitions. Returns where each key went. */
  private Map<String, Integer> sendEachKey(String value) {
    Map<String, Integer> partitions = new HashMap<>();
    try (var producer = kafka.producer(Map.of("linger.ms", 0))) {
      for (String n : numbers(0, KEYS)) {
        var sent = producer.send(new ProducerRecord<>(input, "k" + n, value));
        partitions.put("k" + n, Wait.get(sent).partition());
      }
    }
    return partitions;
  }

  private void assertStoppedInTime(SemelException failure) {
    assertThat(kafka.valuesByKey(output))
        .hasSize(KEYS)
        .allSatisfy((key, counts) -> assertThat(counts).isIn(List.of("1"), List.of("1", "2")));
    assertThat(failure).hasMessageContainingAll(input + " has grown from 2 to 3", "start over");
  }

  private void awaitBothRecordsOfEachKey() {
    eventually(
        () ->
            assertThat(kafka.valuesByKey(output))
                .hasSize(KEYS)
                .allSatisfy((key, seen) -> assertThat(seen).containsExactlyInAnyOrder("1", "2")));
  }
}
