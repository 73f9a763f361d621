package dev.semel.it.limits;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Topic;
import dev.semel.harness.Noise;
import dev.semel.it.PipelineTest;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The producer's batches follow the number of partitions, and each topic's limit. */
class BatchesTest extends PipelineTest {
  private static final int RECORDS = 60_000;
  private static final int RECORD_BYTES = 100;
  private static final Map<String, String> SMALL_LIMIT = Map.of("max.message.bytes", "20000");

  private final Topic<String, String> textsIn = Topic.of(input, Serdes.String(), Serdes.String());
  private final Topic<String, String> textsOut = Topic.of(output, Serdes.String(), Serdes.String());

  @BeforeEach
  void sendABacklog() {
    kafka.createTopic(input, 2);
    kafka.send(
        IntStream.range(0, RECORDS)
            .mapToObj(n -> new ProducerRecord<>(input, "k" + n, Noise.text(n, RECORD_BYTES)))
            .toList());
  }

  private List<ProducerMetrics> run() throws InterruptedException {
    // With so long a linger, only a commit or a lack of room sends a batch that is not full.
    runToEnd(
        pipeline, ProducerMetrics.SETTING, ProducerMetrics.class.getName(), "linger.ms", 5_000);
    assertThat(kafka.read(output, "read_uncommitted")).hasSize(RECORDS);
    assertThat(kafka.valuesByKey(output)).hasSize(RECORDS);
    return ProducerMetrics.of(name);
  }

  @Test
  void aWideOutputGetsOneBatchForEachPartitionAndCommit() throws Exception {
    kafka.createTopic(output, 300);
    pipeline.read(textsIn).write(textsOut);

    List<ProducerMetrics> producers = run();

    // The first producer has the usual batches, until a commit shows how many partitions there are.
    List<ProducerMetrics> fitted = producers.subList(1, producers.size());
    double records = fitted.stream().mapToDouble(one -> one.get("record-send-total")).sum();
    double batches =
        fitted.stream()
            .mapToDouble(
                one -> one.get("record-send-total") * RECORD_BYTES / one.get("batch-size-avg"))
            .sum();
    long markers = kafka.endOffsets(output).values().stream().reduce(0L, Long::sum) - RECORDS;
    assertThat(records).isGreaterThan(RECORDS * 0.9);
    assertThat(batches).isLessThan(markers + records * RECORD_BYTES / 16_000);
    assertThat(fitted.get(fitted.size() - 1).get("bufferpool-wait-time-ns-total")).isZero();
  }

  @Test
  void noBatchIsRefusedByAnOutputWithASmallLimit() throws Exception {
    kafka.createTopic(output, 2, SMALL_LIMIT);
    pipeline.read(textsIn).write(textsOut);

    assertFullAndNeverSplit(run());
  }

  @Test
  void norByAChangelog() throws Exception {
    kafka.createTopic(
        changelog, 2, Map.of("max.message.bytes", "20000", "cleanup.policy", "compact"));
    pipeline.read(textsIn).aggregate("count", Aggregate.count()).write(numbersOut);

    assertThat(run()).allSatisfy(one -> assertThat(one.get("batch-split-total")).isZero());
  }

  private static void assertFullAndNeverSplit(List<ProducerMetrics> producers) {
    assertThat(producers)
        .hasSize(2)
        .allSatisfy(one -> assertThat(one.get("batch-split-total")).isZero());
    assertThat(producers.get(1).get("batch-size-max")).isBetween(19_000.0, 20_000.0);
  }
}
