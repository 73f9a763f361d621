package dev.semel.cli.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.SemelException;
import dev.semel.cli.file.Row;
import dev.semel.cli.text.Causes;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** The one transaction of a load. Closing it before the commit aborts it. For one thread. */
final class Transaction implements AutoCloseable {
  private static final int COMMIT_ATTEMPTS = 3;

  private final String topic;
  private final Producer<byte[], byte[]> producer;

  /** Set by the producer's thread. Later failures only follow from the first. */
  private final AtomicReference<@Nullable Exception> firstFailure = new AtomicReference<>();

  private final Callback callback =
      (metadata, failure) -> {
        if (failure != null) {
          firstFailure.compareAndSet(null, failure);
        }
      };
  private boolean abortOnClose;

  Transaction(Map<String, Object> config, String topic) {
    this.topic = topic;
    this.producer =
        new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
  }

  void begin() {
    producer.initTransactions();
    producer.beginTransaction();
    abortOnClose = true;
  }

  void send(Row row) {
    throwIfFailed();
    String key = row.key();
    byte[] keyBytes = key == null ? null : key.getBytes(UTF_8);
    var unused =
        producer.send(new ProducerRecord<>(topic, keyBytes, row.json().getBytes(UTF_8)), callback);
  }

  void commit() {
    producer.flush();
    throwIfFailed();
    // Once asked, the broker may have committed, so from here on the commit is never aborted.
    abortOnClose = false;
    for (int attempt = 1; ; attempt++) {
      try {
        producer.commitTransaction();
        return;
      } catch (KafkaException e) {
        Thread.interrupted();
        boolean repeatable = e instanceof TimeoutException || e instanceof InterruptException;
        if (!repeatable || attempt == COMMIT_ATTEMPTS) {
          throw new SemelException(
              """
              The commit to %1$s was not confirmed: %2$s The topic gets every row or none; see which \
              with 'semel tail %1$s --to-end' before you load again."""
                  .formatted(topic, Causes.describe(e)),
              e);
        }
      }
    }
  }

  private void throwIfFailed() {
    Exception failure = firstFailure.get();
    if (failure != null) {
      throw failure instanceof KafkaException known ? known : new KafkaException(failure);
    }
  }

  @Override
  public void close() {
    // An interrupt is a reason to abort, and must not cut the abort short.
    boolean interrupted = Thread.interrupted();
    try {
      if (abortOnClose) {
        producer.abortTransaction();
      }
    } catch (KafkaException | IllegalStateException e) {
      // The broker aborts it when it times out. The failure that led here is the one to report.
    } finally {
      producer.close(Duration.ZERO);
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
