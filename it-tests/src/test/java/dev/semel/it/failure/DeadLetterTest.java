package dev.semel.it.failure;

import static dev.semel.it.TestKafka.header;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.harness.Noise;
import dev.semel.it.PipelineTest;
import dev.semel.state.State;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DeadLetterTest extends PipelineTest {
  private static final byte[] A = {'a'};

  record Boxed(long n) {}

  private final String deadLetters = name + "-dead-letters";
  private final Topic<String, byte[]> bytesIn =
      Topic.of(input, Serdes.String(), Serdes.ByteArray());

  @BeforeEach
  void createInput() {
    kafka.createTopic(input, 1);
    pipeline.onFailure(OnFailure.deadLetter());
  }

  private void send(byte[] key, byte[] value) {
    kafka.sendBytes(List.of(new ProducerRecord<>(input, key, value)));
  }

  private List<ConsumerRecord<byte[], byte[]>> awaitDeadLetters(int count) {
    eventually(() -> assertThat(kafka.readBytes(deadLetters).size()).isEqualTo(count));
    return kafka.readBytes(deadLetters);
  }

  @Test
  void undecodableBytesAreOneDeadLetterHoweverOftenThePipelineRuns() throws Exception {
    byte[] garbage = {(byte) 0xff, (byte) 0xfe, 0};
    kafka.send(input, "a", "{\"n\":1}");
    kafka.sendBytes(
        List.of(new ProducerRecord<>(input, 0, A, garbage, List.of(new RecordHeader("trace", A)))));
    kafka.send(input, "a", "{\"n\":2}");
    pipeline.read(Topic.json(input, Boxed.class)).map(Boxed::n).write(numbersOut);

    runToEnd(pipeline);
    runToEnd(pipeline);

    awaitOutput(List.of("1", "2"));
    var letter = awaitDeadLetters(1).get(0);
    assertThat(letter.key()).isEqualTo(A);
    assertThat(letter.value()).isEqualTo(garbage);
    assertThat(
            Stream.of(
                    "trace",
                    "semel.topic",
                    "semel.partition",
                    "semel.offset",
                    "semel.step",
                    "semel.attempts")
                .map(field -> header(letter, field)))
        .containsExactly("a", input, "0", "1", "read " + input, "1");
    assertThat(header(letter, "semel.cause")).contains("cannot be decoded");
    assertThat(logged()).contains("1 more for the topic " + deadLetters);
  }

  @Test
  void nullAndEmptyStayApartAndAMissingKeyIsADeadLetter() throws Exception {
    send(A, null);
    send(null, new byte[] {4});
    send(A, new byte[0]);
    send(A, new byte[] {1});
    pipeline.read(bytesIn).aggregate("sum", Aggregate.sum(bytes -> bytes[0])).write(numbersOut);

    runToEnd(pipeline);

    awaitOutput(List.of("1"));
    var letters = awaitDeadLetters(3);
    assertThat(letters)
        .extracting(ConsumerRecord::value)
        .containsExactly(null, new byte[] {4}, new byte[0]);
    assertThat(letters.get(1).key()).isNull();
    assertThat(header(letters.get(1), "semel.cause")).contains("has no key");
  }

  @Test
  void stateThatOutgrowsARecordKeepsWhatFittedAlsoAfterARestore() throws Exception {
    Random random = new Random(1);
    for (int i = 0; i < 4; i++) {
      byte[] noise = new byte[300_000];
      random.nextBytes(noise);
      send(A, noise);
    }
    send(new byte[] {'b'}, A);
    pipeline
        .read(bytesIn)
        .mapWithState(
            State.value("log", Serdes.ByteArray(), new byte[0]),
            (more, log) -> {
              log.set(
                  ByteBuffer.allocate(log.get().length + more.length)
                      .put(log.get())
                      .put(more)
                      .array());
              return (long) log.get().length;
            })
        .write(numbersOut);

    runToEnd(pipeline);
    send(A, A);
    runToEnd(pipeline, "state.dir", scratch.resolve("b"));

    awaitOutput(List.of("300000", "600000", "900000", "1", "900001"));
    var letter = awaitDeadLetters(1).get(0);
    assertThat(header(letter, "semel.offset")).isEqualTo("3");
    assertThat(header(letter, "semel.cause"))
        .contains("state 'log'", "takes 1200", changelog, "1048588");
  }

  @Test
  void anInputJustUnderTheLimitWaitsForItsRetryAndIsADeadLetterWhole() throws Exception {
    byte[] large = new byte[1_048_450];
    new Random(1).nextBytes(large);
    send(A, large);
    send(A, A);
    var retryOnce = OnFailure.stop().afterRetries(1, Duration.ofMillis(1), Duration.ofMillis(1));
    Pipeline retrying = Pipeline.named(name).onFailure(retryOnce);
    retrying.read(bytesIn).map(bytes -> 1 / (bytes.length - large.length));
    pipeline
        .read(bytesIn)
        .map(bytes -> Noise.bytes(0, 2 * bytes.length))
        .onFailure(retryOnce)
        .write(Topic.of(output, Serdes.String(), Serdes.ByteArray()));

    assertThat(failureOf(retrying)).hasMessageContaining("It is kept");
    runToEnd(pipeline, "state.dir", scratch.resolve("b"));

    var letter = awaitDeadLetters(1).get(0);
    assertThat(Arrays.equals(letter.value(), large)).isTrue();
    assertThat(header(letter, "semel.cause")).contains("the output takes 20", output, "1048588");
    eventually(() -> assertThat(kafka.readBytes(output)).hasSize(1));
  }

  @Test
  void aDeadLetterTooLargeForItsTopicLosesItsValueAndSaysSo() throws Exception {
    kafka.createTopic(deadLetters, 1, Map.of("max.message.bytes", "5000"));
    send(A, Noise.bytes(0, 10_000));
    sendNumbers(0, 1, 1);
    pipeline.read(numbersIn).write(numbersOut);

    runToEnd(pipeline);

    awaitOutput(List.of("0"));
    var letter = awaitDeadLetters(1).get(0);
    assertThat(letter.value()).isNull();
    assertThat(header(letter, "semel.truncated")).isEqualTo("true");
    assertThat(header(letter, "semel.offset")).isEqualTo("0");
  }

  @Test
  void aRestartDoesNotLiftTheCeiling() {
    sendNumbers(0, 50, 1);
    pipeline.maxDeadLetters(0.01, 3).read(numbersIn).map(n -> Math.toIntExact(n + Long.MIN_VALUE));

    for (int run = 0; run < 2; run++) {
      assertThat(failureOf(pipeline))
          .hasMessageContainingAll("offset 3", "one dead letter too many");
    }
    awaitDeadLetters(3);
  }

  @Test
  void stateThatCannotBeDecodedIsNotTheRecordsFault() throws Exception {
    sendNumbers(0, 1, 1);
    Serde<Long> oneWay =
        Serdes.serdeFrom(
            (topic, n) -> new byte[] {n.byteValue()}, (topic, bytes) -> 1L / (bytes[0] - 1));
    pipeline.read(numbersIn).aggregate("count", Aggregate.of(oneWay, 0L, (count, n) -> count + 1));
    runToEnd(pipeline);
    sendNumbers(1, 2, 1);

    assertThat(failureOf(pipeline)).hasMessageContaining("state 'count' cannot be decoded");
    assertThat(kafka.readBytes(deadLetters)).isEmpty();
  }
}
