package dev.semel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;

class TailTest extends BrokerFixture {
  @Test
  void toEndPassesAbortedRecordsAndStopsAtAnOpenTransaction() throws Exception {
    try (Producer<String, String> producer = newTopic("mixed")) {
      send(producer, "mixed", "{\"n\":1}");
      producer.commitTransaction();
      send(producer, "mixed", "aborted");
      producer.abortTransaction();
      awaitMarkers("mixed");
      String line =
          """
          {"topic":"mixed","partition":0,"offset":0,"timestamp":1700000000000,"key":"k",\
          "value":{"n":1},"headers":[]}
          """;
      assertThat(semel("tail", "--to-end", "mixed")).isEqualTo(new Outcome(0, line, ""));

      send(producer, "mixed", "open");
      Outcome held = semel("tail", "--to-end", "mixed");

      assertThat(held.status()).isZero();
      assertThat(held.out()).isEqualTo(line);
      assertThat(held.err()).contains("A transaction is still open");
    }
  }

  @Test
  void followsWhatIsCommittedLater() throws Exception {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Thread tail = new Thread(() -> Main.run(out, out, withBroker("tail", "live")));
    try (Producer<String, String> producer = newTopic("live")) {
      tail.start();
      for (String value : List.of("first", "second")) {
        send(producer, "live", value);
        producer.commitTransaction();
        await().until(() -> out.toString(UTF_8).contains(value));
      }
    } finally {
      tail.interrupt();
      tail.join();
    }
    assertThat(out.toString(UTF_8)).hasLineCount(2);
  }

  @Test
  void aMissingTopicIsNamedAndNotCreated() throws Exception {
    assertThat(semel("tail", "absent"))
        .isEqualTo(new Outcome(1, "", "semel: The topic absent does not exist.\n"));
    assertThat(topics()).doesNotContain("absent");
  }

  @Test
  void endsQuietlyWhenItsReaderIsGoneButNotWhenTheDiskIsFull() throws Exception {
    try (Producer<String, String> producer = newTopic("piped")) {
      send(producer, "piped", "x");
      producer.commitTransaction();
      awaitMarkers("piped");
    }
    ByteArrayOutputStream err = new ByteArrayOutputStream();

    assertThat(Main.run(failing("Broken pipe"), err, withBroker("tail", "piped"))).isZero();
    assertThat(err.size()).isZero();
    assertThat(Main.run(failing("No space left"), err, withBroker("tail", "piped"))).isOne();
    assertThat(err.toString(UTF_8)).contains("No space left");
  }

  /** A transaction's end returns before readers can see it. */
  private static void awaitMarkers(String id) {
    await()
        .until(
            () -> admin.describeTransactions(List.of(id)).description(id).get().state(),
            Set.of(TransactionState.COMPLETE_COMMIT, TransactionState.COMPLETE_ABORT)::contains);
  }

  private static OutputStream failing(String message) {
    return new OutputStream() {
      @Override
      public void write(int b) throws IOException {
        throw new IOException(message);
      }
    };
  }

  private static Producer<String, String> newTopic(String topic) throws Exception {
    createTopic(topic, 2, Map.of());
    Producer<String, String> producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", broker.bootstrapServers(), "transactional.id", topic),
            new StringSerializer(),
            new StringSerializer());
    producer.initTransactions();
    return producer;
  }

  private static void send(Producer<String, String> producer, String topic, String value)
      throws Exception {
    producer.beginTransaction();
    producer.send(new ProducerRecord<>(topic, 0, 1_700_000_000_000L, "k", value)).get();
  }
}
