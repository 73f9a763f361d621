package dev.semel.it.processing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Topic;
import dev.semel.it.PipelineTest;
import dev.semel.it.TestKafka;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.Serializer;
import org.junit.jupiter.api.Test;

/** What steps owe to the real clients, topics and stores. BasicStepsTest simulates the rest. */
class StepsTest extends PipelineTest {
  private final Topic<String, String> textOut = Topic.of(output, Serdes.String(), Serdes.String());

  @Test
  void mergesStatelessTopicsWithDifferentPartitionCounts() throws Exception {
    kafka.createTopic(input, 1);
    kafka.createTopic(input + "2", 3);
    sendNumbers(0, 2, 1);
    kafka.send(List.of(new ProducerRecord<>(input + "2", 2, "k", "7")));
    pipeline
        .read(numbersIn)
        .merge(pipeline.read(Topic.json(input + "2", Long.class)))
        .write(numbersOut);

    runToEnd(pipeline);

    eventually(() -> assertThat(kafka.values(output)).containsExactlyInAnyOrder("0", "1", "7"));
  }

  @Test
  void carriesKeyHeadersAndTimestampThroughAndShowsThemToSteps() throws Exception {
    kafka.createTopic(input, 2);
    long time = System.currentTimeMillis() - 5_000;
    List<Header> headers = List.of(header("trace", "t1"), new RecordHeader("empty", null));
    kafka.send(List.of(new ProducerRecord<>(input, 1, time, "ada", "4", headers)));
    pipeline
        .read(numbersIn)
        .aggregate("sum", Aggregate.sum(n -> n))
        .messages()
        .map(
            m ->
                "%s %d %s %d %s"
                    .formatted(
                        m.key(),
                        m.value(),
                        TestKafka.text(m.headers().lastHeader("trace").value()),
                        m.timestampMillis(),
                        m.origin()))
        .write(textOut);

    runToEnd(pipeline);

    awaitOutput(List.of("ada 4 t1 " + time + " topic " + input + ", partition 1, offset 0"));
    var written = kafka.read(output).get(0);
    assertThat(written.key()).isEqualTo("ada");
    assertThat(written.timestamp()).isEqualTo(time);
    assertThat(written.headers()).containsExactlyElementsOf(headers);
  }

  @Test
  void passesTombstonesAndMissingKeys() throws Exception {
    kafka.createTopic(input, 1);
    kafka.send(input, "gone", null);
    kafka.send(input, null, "1");

    runToEnd(copying());

    eventually(
        () ->
            assertThat(kafka.read(output))
                .extracting(r -> r.key() + "=" + r.value())
                .containsExactly("gone=null", "null=1"));
  }

  @Test
  void routesToComputedTopicsAndCreatesThem() throws Exception {
    kafka.createTopic(input, 1);
    sendNumbers(0, 5, 1);
    pipeline.read(numbersIn).route(n -> Topic.json(output + n % 2, Long.class));

    runToEnd(pipeline);

    eventually(() -> assertThat(kafka.values(output + 0)).containsExactly("0", "2", "4"));
    eventually(() -> assertThat(kafka.values(output + 1)).containsExactly("1", "3"));
  }

  @Test
  void serdesGetTheTopicAndHeadersAlsoForState() throws Exception {
    kafka.createTopic(input, 1);
    var serde = schemaInHeader();
    pipeline
        .read(Topic.of(input, Serdes.String(), serde))
        .aggregate("all", Aggregate.of(serde, "", String::concat))
        .write(Topic.of(output, Serdes.String(), serde));
    List<Header> schema = List.of(header("schema", input));

    kafka.send(List.of(new ProducerRecord<>(input, 0, "k", "a", schema)));
    runToEnd(pipeline);
    kafka.send(List.of(new ProducerRecord<>(input, 0, "k", "b", schema)));
    runToEnd(pipeline, "state.dir", scratch.resolve("empty"));

    awaitOutput(List.of("a", "ab"));
    assertThat(kafka.read(output).get(1).headers()).containsExactly(header("schema", output));
  }

  /** Like a registry's serde: it can read only with the header that it wrote for that topic. */
  private static Serde<String> schemaInHeader() {
    return Serdes.serdeFrom(
        new Serializer<>() {
          @Override
          public byte[] serialize(String topic, String text) {
            throw new AssertionError("called without headers");
          }

          @Override
          public byte[] serialize(String topic, Headers headers, String text) {
            headers.remove("schema").add(header("schema", topic));
            return text.getBytes(UTF_8);
          }
        },
        new Deserializer<>() {
          @Override
          public String deserialize(String topic, byte[] bytes) {
            throw new AssertionError("called without headers");
          }

          @Override
          public String deserialize(String topic, Headers headers, byte[] bytes) {
            assertThat(headers).containsExactly(header("schema", topic));
            return TestKafka.text(bytes);
          }
        });
  }

  private static Header header(String name, String value) {
    return new RecordHeader(name, value.getBytes(UTF_8));
  }
}
