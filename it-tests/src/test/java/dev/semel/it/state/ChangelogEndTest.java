package dev.semel.it.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.harness.Wait;
import dev.semel.it.PipelineTest;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;

/** A restore ends although no record that it can read lies at the changelog's end. */
class ChangelogEndTest extends PipelineTest {
  private static final int SEGMENT_MILLIS = 100;

  @Test
  void aChangelogThatEndsInACommitMarker() throws Exception {
    buildState();

    assertThat(end()).isEqualTo(last(kafka.read(changelog, "read_uncommitted")).offset() + 2);
    assertRestores();
  }

  @Test
  void aChangelogThatEndsInAnAbortedBatch() throws Exception {
    buildState();
    abortWritesToA();

    assertThat(last(kafka.read(changelog, "read_uncommitted")).offset())
        .isEqualTo(end() - 2)
        .isGreaterThan(last(kafka.read(changelog)).offset());
    assertRestores();
  }

  @Test
  void aChangelogThatCompactionLeftWithAGapUpToItsEnd() throws Exception {
    kafka.createTopic(
        changelog,
        1,
        Map.of(
            "cleanup.policy", "compact",
            "segment.ms", String.valueOf(SEGMENT_MILLIS),
            "min.cleanable.dirty.ratio", "0"));
    buildState();
    abortWritesToA();

    eventually(() -> assertThat(kafka.read(changelog, "read_uncommitted")).hasSize(2));
    assertThat(end() - last(kafka.read(changelog, "read_uncommitted")).offset()).isGreaterThan(10);
    assertRestores();
  }

  /** Leaves a=2 and b=1. */
  private void buildState() throws Exception {
    kafka.createTopic(input, 1);
    List.of("a", "b", "a").forEach(key -> kafka.send(input, key, "0"));
    runToEnd(counting());
    awaitOutput(List.of("1", "1", "2"));
    eventually(() -> assertThat(kafka.valuesByKey(changelog)).hasSize(2));
  }

  /** Would give a the count of b. */
  private void abortWritesToA() {
    var records = kafka.read(changelog);
    var a = records.stream().filter(r -> r.key().contains("a")).findAny().orElseThrow();
    var b = records.stream().filter(r -> r.key().contains("b")).findAny().orElseThrow();
    long before = end();
    try (var producer = kafka.producer(Map.of("transactional.id", name + "-other"))) {
      producer.initTransactions();
      producer.beginTransaction();
      for (int i = 0; i < 10; i++) {
        Wait.get(producer.send(new ProducerRecord<>(changelog, a.key(), b.value())));
      }
      // Where segments are short, the marker then begins one, and all before it can be compacted.
      sleep(2 * SEGMENT_MILLIS);
      producer.abortTransaction();
    }
    eventually(() -> assertThat(end()).isEqualTo(before + 11));
  }

  private void assertRestores() throws Exception {
    long end = end();
    Utils.delete(scratch.resolve("a").toFile());

    awaitPartitions(start(counting()), 1);
    assertThat(end()).as("the changelog's end").isEqualTo(end);
    kafka.send(input, "a", "0");
    awaitOutput(List.of("1", "1", "2", "3"));
  }

  private long end() {
    return kafka.endOffsets(changelog).get(new TopicPartition(changelog, 0));
  }

  private static ConsumerRecord<String, String> last(List<ConsumerRecord<String, String>> records) {
    return records.get(records.size() - 1);
  }
}
