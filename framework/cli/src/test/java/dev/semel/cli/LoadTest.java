package dev.semel.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoadTest extends BrokerFixture {
  @TempDir Path directory;

  @Test
  void createsTheTopicAndKeepsFileOrderForEachKey() throws Exception {
    Outcome load = semel("load", "--key", "k", file(table(3_000)), "--topic", "ordered");

    assertThat(load.status()).isZero();
    assertThat(load.out()).isEqualTo("Loaded 3000 rows into ordered\n");
    assertThat(load.err().lines()).as("only progress").allMatch(line -> line.endsWith("%)"));
    var records = committed("ordered");
    assertThat(records).hasSize(3_000);
    assertThat(records.stream().map(ConsumerRecord::partition).distinct())
        .containsExactlyInAnyOrder(0, 1, 2, 3);
    assertThat(records.stream().filter(r -> r.key().equals("k7")).map(ConsumerRecord::value))
        .containsExactlyElementsOf(
            IntStream.range(0, 60)
                .mapToObj(i -> "{\"k\":\"k7\",\"n\":\"" + (7 + 50 * i) + "\"}")
                .toList());
  }

  @Test
  void aFaultInTheLastRowLeavesNoTopic() throws Exception {
    Outcome load = semel("load", file(table(3_000) + "x\n"), "--topic", "faulty");

    assertThat(load.status()).isEqualTo(1);
    assertThat(load.err()).contains("line 3002");
    assertThat(topics()).doesNotContain("faulty");
  }

  @Test
  void anExistingTopicMustHaveThePartitionsAskedFor() throws Exception {
    createTopic("two", 2, Map.of());
    String file = file(table(1));

    assertThat(semel("load", file, "--topic", "two", "--partitions", "3").err())
        .contains("exists with a partition count of 2, not 3");
    assertThat(semel("load", file, "--topic", "two").status()).isZero();
    assertThat(committed("two")).hasSize(1);
  }

  @Test
  void aRowTooLargeForTheProducerOrTheTopicIsNamed() throws Exception {
    createTopic("small", 1, Map.of("max.message.bytes", "2000"));

    assertThat(semel("load", file("a\nx\n" + "y".repeat(1 << 20)), "--topic", "small").err())
        .contains("line 3", "max.request.size");
    assertThat(semel("load", file("a\nx\n" + "y".repeat(2_000)), "--topic", "small").err())
        .contains("line 3", "max.message.bytes");
    assertThat(semel("load", file(table(1_000)), "--topic", "small").status()).isZero();
    assertThat(committed("small")).hasSize(1_000);
  }

  @Test
  void aNullKeyIsReportedAndACompactedTopicRefusesIt() throws Exception {
    createTopic("compacted", 1, Map.of("cleanup.policy", "compact"));
    String file = file("k,v\na,x\n,y\n");

    assertThat(semel("load", file, "--topic", "plain", "--key", "k").err())
        .contains("1 of them, the first on line 3");
    assertThat(committed("plain"))
        .extracting(ConsumerRecord::key)
        .containsExactlyInAnyOrder("a", null);
    assertThat(semel("load", file, "--topic", "compacted", "--key", "k").err())
        .contains("line 3: the row has no key");
    assertThat(committed("compacted")).isEmpty();
  }

  @Test
  void aFailureWhileSendingLeavesNothingVisible() throws Exception {
    // The check of the file knows nothing of the buffer, so the last row fails only when sent.
    String file = file(table(20_000) + "k," + "y".repeat(200_000));

    Outcome load =
        semel(
            "load",
            file,
            "--topic",
            "midway",
            "--partitions=1",
            "--set=buffer.memory=100000",
            "--set=batch.size=10000");

    assertThat(load.status()).isEqualTo(1);
    assertThat(load.err()).contains("buffer.memory", "Nothing was loaded");
    assertAborted("midway");
  }

  @Test
  void aRowOfTotalsAtTheEndLeavesNothingBehind() throws Exception {
    Outcome outcome = semel("load", file(table(1_000) + "Total,499500\n"), "--topic", "summed");

    assertThat(outcome.status()).isOne();
    assertThat(outcome.err()).contains("line 1002: the row looks like totals");
    assertThat(topics()).doesNotContain("summed");
  }

  private static void assertAborted(String topic) throws Exception {
    long written = end(topic, IsolationLevel.READ_UNCOMMITTED);
    assertThat(written).isPositive();
    await().until(() -> end(topic, IsolationLevel.READ_COMMITTED) >= written);
    assertThat(committed(topic)).isEmpty();
  }

  private static long end(String topic, IsolationLevel level) throws Exception {
    TopicPartition partition = new TopicPartition(topic, 0);
    return admin
        .listOffsets(Map.of(partition, OffsetSpec.latest()), new ListOffsetsOptions(level))
        .partitionResult(partition)
        .get()
        .offset();
  }

  private static List<ConsumerRecord<String, String>> committed(String topic) {
    Map<String, Object> config =
        Map.of(
            "bootstrap.servers",
            broker.bootstrapServers(),
            "isolation.level",
            "read_committed",
            "auto.offset.reset",
            "earliest",
            "fetch.max.wait.ms",
            10);
    try (var consumer =
        new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
      var partitions =
          consumer.partitionsFor(topic).stream()
              .map(info -> new TopicPartition(topic, info.partition()))
              .toList();
      consumer.assign(partitions);
      var ends = consumer.endOffsets(partitions);
      List<ConsumerRecord<String, String>> records = new ArrayList<>();
      while (partitions.stream().anyMatch(p -> consumer.position(p) < ends.get(p))) {
        consumer.poll(Duration.ofMillis(50)).forEach(records::add);
      }
      return records;
    }
  }

  private static String table(int rows) {
    return IntStream.range(0, rows)
        .mapToObj(i -> "k" + i % 50 + "," + i + "\n")
        .collect(joining("", "k,n\n", ""));
  }

  private String file(String content) throws IOException {
    return Files.writeString(directory.resolve("rows.csv"), content).toString();
  }
}
