package dev.semel.it.limits;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Async;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.harness.Noise;
import dev.semel.harness.Wait;
import dev.semel.it.PipelineTest;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Records above a topic's limit, which Kafka took because they were compressed. */
class CompressedRecordTest extends PipelineTest {
  private static final String LARGE = Noise.text(0, 1_000).repeat(1_500);

  private final Topic<String, String> textsIn = text(input);
  private final Topic<String, String> textsOut = text(output);

  private static Topic<String, String> text(String name) {
    return Topic.of(name, Serdes.String(), Serdes.String());
  }

  private void sendCompressed(List<String> values) {
    kafka.createTopic(input, 1);
    try (var producer =
        kafka.producer(Map.of("compression.type", "zstd", "max.request.size", 16 << 20))) {
      values.forEach(value -> Wait.get(producer.send(new ProducerRecord<>(input, "a", value))));
    }
  }

  /** A failure must not print megabytes. */
  private void assertOutputIs(List<String> values) {
    assertThat(kafka.values(output).stream().map(String::hashCode))
        .isEqualTo(values.stream().map(String::hashCode).toList());
  }

  @ParameterizedTest
  @ValueSource(strings = {"producer", "gzip", "lz4", "snappy"})
  void areCopiedToATopicOfAnyCodec(String codec) throws Exception {
    List<String> values = List.of("first", LARGE, "last");
    sendCompressed(values);
    kafka.createTopic(output, 1, Map.of("compression.type", codec));
    pipeline.read(textsIn).write(textsOut);

    runToEnd(pipeline);

    assertOutputIs(values);
  }

  @Test
  void areCopiedWhereTheyBarelyFitAndTheProducerExpectsThemToShrinkMore() throws Exception {
    List<String> values =
        IntStream.range(0, 240)
            .mapToObj(
                n -> n < 230 ? "x".repeat(n == 0 ? 8 << 20 : 260_000) : Noise.text(n, 1_300_000))
            .toList();
    sendCompressed(values);
    pipeline.read(textsIn).write(textsOut);

    runToEnd(pipeline);

    assertOutputIs(values);
  }

  @Test
  void passShufflesAndWaitForCalls() throws Exception {
    sendCompressed(List.of(LARGE));
    pipeline
        .read(textsIn)
        .keyBy(value -> "b")
        .shuffle(text("all"))
        .mapBlocking(Async.named("echo"), call -> call.value())
        .write(textsOut);

    runToEnd(pipeline);

    assertOutputIs(List.of(LARGE));
  }

  @Test
  void areBadRecordsWhereTheTopicWouldStoreThemUncompressed() {
    sendCompressed(List.of(LARGE));
    kafka.createTopic(output, 1, Map.of("compression.type", "uncompressed"));
    pipeline.read(textsIn).write(textsOut);

    assertThat(failureOf(pipeline))
        .hasMessageContainingAll("offset 0", "1048588", "max.message.bytes");
  }

  @Test
  void areWholeAsDeadLettersAndCanBeRedriven() throws Exception {
    List<String> values = List.of(LARGE.repeat(3));
    sendCompressed(values);
    pipeline
        .onFailure(OnFailure.deadLetter())
        .read(textsIn)
        .map(Integer::parseInt)
        .map(String::valueOf)
        .write(textsOut);
    runToEnd(pipeline);

    try (var redrive = command("redrive", "--execute")) {
      redrive.succeeds();
    }
    Pipeline mended = Pipeline.named(name).onFailure(OnFailure.deadLetter());
    mended.read(textsIn).write(textsOut);
    runToEnd(mended);

    assertOutputIs(values);
  }
}
