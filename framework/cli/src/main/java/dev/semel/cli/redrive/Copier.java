package dev.semel.cli.redrive;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.SemelException;
import dev.semel.cli.text.Causes;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.model.TopicRules;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Writes to the redrive topic in transactions. Making one fences any other. */
final class Copier implements AutoCloseable {
  private final TopicPartition partition;
  private final Producer<byte[], byte[]> producer;
  private boolean begun;

  Copier(Connection connection, TopicPartition partition) {
    this.partition = partition;
    Map<String, Object> config = connection.settings().controlProducer(partition.topic());
    config.put("transactional.id", partition.topic());
    // A dead letter may fit its topic only because it is compressed.
    config.put("compression.type", TopicRules.CODEC);
    config.remove("compression.zstd.level");
    this.producer = new KafkaProducer<>(config);
    try {
      call(producer::initTransactions);
    } catch (SemelException e) {
      close();
      throw e;
    }
  }

  void add(String key, byte @Nullable [] value, Header[] headers) {
    call(
        () -> {
          if (!begun) {
            producer.beginTransaction();
            begun = true;
          }
          var unused = // A send that fails makes the commit fail.
              producer.send(
                  new ProducerRecord<>(
                      partition.topic(),
                      partition.partition(),
                      key.getBytes(UTF_8),
                      value,
                      List.of(headers)));
        });
  }

  void commit() {
    if (begun) {
      begun = false;
      call(producer::commitTransaction);
    }
  }

  private void call(Runnable call) {
    try {
      call.run();
    } catch (KafkaException e) {
      throw new SemelException(
          "Cannot write to the topic %s: %s Run the command again; it feeds back only what is left."
              .formatted(partition.topic(), Causes.describe(e)),
          e);
    }
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }
}
