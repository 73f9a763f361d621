package dev.semel.bench.engine;

import dev.semel.Json;
import dev.semel.bench.input.Payment;
import dev.semel.bench.job.Job;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;

/**
 * The copy as one would write it on the plain clients: consume, transform and produce on one
 * thread, with a commit for each interval. It has no rebalance or error handling to pay for.
 */
final class LoopEngine<K, V> {
  private static final Duration POLL = Duration.ofMillis(10);

  private final Launch launch;
  private final Serde<K> keys;
  private final Serde<V> values;
  private final boolean transactional;
  private volatile boolean stopping;

  private LoopEngine(Launch launch, Serde<K> keys, Serde<V> values, boolean transactional) {
    this.launch = launch;
    this.keys = keys;
    this.values = values;
    this.transactional = transactional;
  }

  /** Decodes and encodes each payment, exactly once. */
  static AutoCloseable transactional(Launch launch, Consumer<Throwable> onFailure) {
    return new LoopEngine<>(launch, Serdes.String(), Json.serde(Payment.class), true)
        .start(onFailure);
  }

  /** Hands bytes on, and never waits for the broker. Its offsets only show how far it has come. */
  static AutoCloseable bare(Launch launch, Consumer<Throwable> onFailure) {
    return new LoopEngine<>(launch, Serdes.ByteArray(), Serdes.ByteArray(), false).start(onFailure);
  }

  private AutoCloseable start(Consumer<Throwable> onFailure) {
    Thread thread = new Thread(this::run, "loop");
    thread.setUncaughtExceptionHandler((failed, failure) -> onFailure.accept(failure));
    thread.start();
    return () -> {
      stopping = true;
      thread.join();
    };
  }

  private void run() {
    Map<String, Object> reading = new HashMap<>(Tuning.CONSUMER);
    reading.put("bootstrap.servers", launch.bootstrapServers());
    reading.put("group.id", launch.group());
    reading.put("enable.auto.commit", false);
    reading.put("auto.offset.reset", "earliest");
    Map<String, Object> writing = new HashMap<>(Tuning.PRODUCER);
    writing.put("bootstrap.servers", launch.bootstrapServers());
    if (transactional) {
      reading.put("isolation.level", "read_committed");
      writing.put("transactional.id", launch.group());
    }
    try (var consumer = new KafkaConsumer<>(reading, keys.deserializer(), values.deserializer());
        var producer = new KafkaProducer<>(writing, keys.serializer(), values.serializer())) {
      if (transactional) {
        producer.initTransactions();
      }
      consumer.subscribe(List.of(Job.INPUT));
      while (!stopping) {
        if (transactional) {
          producer.beginTransaction();
          producer.sendOffsetsToTransaction(
              copyOneInterval(consumer, producer), consumer.groupMetadata());
          producer.commitTransaction();
        } else {
          consumer.commitAsync(copyOneInterval(consumer, producer), null);
        }
      }
    }
  }

  /** Returns the offsets that it has reached. */
  private Map<TopicPartition, OffsetAndMetadata> copyOneInterval(
      KafkaConsumer<K, V> consumer, KafkaProducer<K, V> producer) {
    long dueNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(Tuning.COMMIT_INTERVAL_MS);
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    do {
      ConsumerRecords<K, V> records = consumer.poll(POLL);
      for (ConsumerRecord<K, V> record : records) {
        var unused = // A send that fails makes the commit fail, or else the check of the output.
            producer.send(
                new ProducerRecord<>(
                    Job.OUTPUT, null, record.timestamp(), record.key(), record.value()));
      }
      offsets.putAll(records.nextOffsets());
    } while (System.nanoTime() - dueNanos < 0);
    return offsets;
  }
}
