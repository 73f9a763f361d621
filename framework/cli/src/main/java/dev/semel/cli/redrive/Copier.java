package dev.semel.cli.redrive;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.SemelException;
import dev.semel.cli.text.Causes;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.admin.PacedCommits;
import dev.semel.internal.settings.ClientSettings;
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
  private final PacedCommits commits;

  Copier(Connection connection, TopicPartition partition) {
    this.partition = partition;
    Map<String, Object> config = connection.settings().controlProducer(partition.topic());
    config.put("transactional.id", partition.topic());
    // A dead letter may fit its topic only because it is compressed.
    ClientSettings.compressLargeRecords(config);
    this.producer = new KafkaProducer<>(config);
    this.commits =
        new PacedCommits(
            connection.settings().commitTimeout(),
            producer::beginTransaction,
            producer::commitTransaction);
    try {
      call(producer::initTransactions);
    } catch (SemelException e) {
      close();
      throw e;
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A send that fails makes the commit fail.
  void add(String key, byte @Nullable [] value, Header[] headers) {
    var record =
        new ProducerRecord<>(
            partition.topic(), partition.partition(), key.getBytes(UTF_8), value, List.of(headers));
    call(() -> commits.send(bytesOf(record), () -> producer.send(record)));
  }

  private static long bytesOf(ProducerRecord<byte[], byte[]> record) {
    long bytes = lengthOf(record.key()) + lengthOf(record.value());
    for (Header header : record.headers()) {
      bytes += header.key().length() + lengthOf(header.value());
    }
    return bytes;
  }

  private static long lengthOf(byte @Nullable [] bytes) {
    return bytes == null ? 0 : bytes.length;
  }

  void commit() {
    call(commits::commit);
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
