package dev.semel.it.limits;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.harness.Noise;
import dev.semel.harness.TopologyJar;
import dev.semel.harness.Wait;
import dev.semel.it.Patience;
import dev.semel.it.PipelineTest;
import dev.semel.it.SemelProcess;
import dev.semel.it.TestKafka;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Inputs and results that are far larger than the heap of the process. */
class SmallHeapTest extends PipelineTest {
  private static final int RECORDS = 3_000;
  private static final int RECORD_BYTES = 200_000;

  private void run(String job, String stateDir, String... more) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                "run",
                name,
                "--to-end",
                "--jar=" + TopologyJar.of(scratch, LargeRecords.class),
                "--state-dir=" + scratch.resolve(stateDir),
                "--bootstrap-server=" + kafka.servers()));
    command.addAll(List.of(more));
    String options = "-Xmx256m -Dlarge.name=" + name + " -Dlarge.job=" + job;
    try (var process = SemelProcess.start(scratch, Patience.addedTo(command), options)) {
      process.succeeds();
    }
  }

  private static String valueOf(int n) {
    return Noise.text(n, 2_500).repeat(RECORD_BYTES / 2_500);
  }

  /** Sends 600 MB, which Kafka keeps in about 7. */
  private void sendCompressed(int partitions) {
    kafka.createTopic(input, partitions);
    try (var producer = kafka.producer(Map.of("compression.type", "zstd"))) {
      IntStream.range(0, RECORDS)
          .mapToObj(n -> producer.send(new ProducerRecord<>(input, "k" + n, valueOf(n))))
          .toList()
          .forEach(Wait::get);
    }
  }

  @Test
  void compressedRecordsAreCopiedEachOnceAndInOrder() throws IOException {
    sendCompressed(1);

    run("copy", "a", "--set=compression.type=lz4"); // Only to spare the broker's disk.

    int[] next = {0};
    kafka.readBytes(
        output,
        record ->
            assertThat(Arrays.equals(record.value(), valueOf(next[0]++).getBytes(UTF_8))).isTrue());
    assertThat(next[0]).isEqualTo(RECORDS);
  }

  @Test
  @Tag("chaos")
  void aCompressedChangelogIsRestoredUnderTheConsumerProtocol() throws IOException {
    String[] settings = {"--set=compression.type=zstd", "--set=group.protocol=consumer"};
    sendCompressed(1);
    run("keep", "a", settings);
    kafka.send(input, "k7", "again");

    run("keep", "b", settings);

    assertThat(kafka.valuesByKey(output))
        .hasSize(RECORDS)
        .containsEntry("k7", List.of("0", "200000"));
  }

  @Test
  @Tag("chaos")
  void compressedRecordsOfManyPartitionsWaitForCalls() throws IOException {
    sendCompressed(32);

    run("call", "a", "--set=compression.type=lz4");

    assertThat(kafka.values(output)).hasSize(RECORDS).containsOnly("200000");
  }

  @Test
  void aRecordWithFiveMillionResultsIsADeadLetterAndOneWithHalfAMillionIsNot() throws IOException {
    assertOnlyTheLargestFails("spread", 500_000);
  }

  @Test
  void soItIsWhereTheResultsAreFoldedBeforeAShuffle() throws IOException {
    assertOnlyTheLargestFails("fold", 50_000);
  }

  private void assertOnlyTheLargestFails(String job, int many) throws IOException {
    kafka.createTopic(input, 1);
    List.of(5_000_000, many).forEach(count -> kafka.send(input, "a", count.toString()));

    run(job, "a");

    int[] outputs = {0};
    kafka.readBytes(output, record -> outputs[0]++);
    assertThat(outputs[0]).isEqualTo(many);
    assertThat(kafka.read(name + "-dead-letters"))
        .singleElement()
        .satisfies(
            letter -> {
              assertThat(letter.value()).isEqualTo("5000000");
              assertThat(TestKafka.header(letter, "semel.cause")).contains("max.results.bytes");
            });
  }
}
