package dev.semel.internal.kafka;

import dev.semel.internal.model.Changes;
import dev.semel.internal.model.FailureKind;
import dev.semel.internal.model.InputBatch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A {@link ControlLog} whose clients exist only once they are needed, and its reader only then. */
final class KafkaControlLog implements ControlLog {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(20);

  private final TopicPartition partition;
  private final Cluster cluster;
  private final Map<String, Object> consumerConfig;
  private final Map<String, Object> producerConfig;
  private @Nullable Producer<byte[], byte[]> producer;
  private long nextOffset;

  KafkaControlLog(
      String topic,
      Cluster cluster,
      Map<String, Object> consumerConfig,
      Map<String, Object> producerConfig) {
    this.partition = new TopicPartition(topic, 0);
    this.cluster = cluster;
    this.consumerConfig = consumerConfig;
    this.producerConfig = producerConfig;
  }

  @Override
  public void append(Changes records) {
    try {
      List<Future<RecordMetadata>> sent = new ArrayList<>();
      for (int i = 0; i < records.size(); i++) {
        sent.add(producer().send(record(records, i)));
      }
      for (Future<RecordMetadata> acknowledgement : sent) {
        acknowledgement.get();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw KafkaFault.of("write to " + partition.topic(), e);
    } catch (ExecutionException | KafkaException e) {
      throw KafkaFault.of("write to " + partition.topic(), e);
    }
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The callback hears of the result.
  public void appendLater(Changes records, Runnable onFailure) {
    try {
      for (int i = 0; i < records.size(); i++) {
        producer()
            .send(
                record(records, i),
                (metadata, exception) -> {
                  if (exception != null) {
                    onFailure.run();
                  }
                });
      }
    } catch (KafkaException e) {
      onFailure.run();
    }
  }

  private ProducerRecord<byte[], byte[]> record(Changes records, int index) {
    return new ProducerRecord<>(partition.topic(), 0, records.key(index), records.value(index));
  }

  private synchronized Producer<byte[], byte[]> producer() {
    if (producer == null) {
      producer = new KafkaProducer<>(producerConfig);
    }
    return producer;
  }

  @Override
  public Changes readNew() {
    long end = cluster.endOffsets(List.of(partition)).getOrDefault(partition, 0L);
    Changes records = new Changes(16);
    long position = nextOffset;
    ChangelogReader reader = new KafkaChangelogReader(consumerConfig, OffsetErrors::recordsGone);
    try {
      long deadline = System.nanoTime() + READ_TIMEOUT.toNanos();
      if (position < end) {
        reader.start(partition, position);
      }
      while (position < end) {
        if (System.nanoTime() - deadline > 0) {
          throw new KafkaFault(
              FailureKind.TRANSIENT, "Reading " + partition.topic() + " timed out.", null);
        }
        for (InputBatch batch : reader.poll(POLL)) {
          batch.addKeyedTo(records);
          position = batch.next().offset();
        }
      }
    } finally {
      reader.close();
    }
    nextOffset = position;
    return records;
  }

  @Override
  public synchronized void close(Duration timeout) {
    if (producer != null) {
      producer.close(timeout);
    }
  }
}
