package dev.semel.bench;

import dev.semel.Json;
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
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * The copy as one would write it on the plain clients: consume, transform and produce on one
 * thread, with a transaction per commit interval. It has no rebalance or error handling to pay for.
 */
final class LoopEngine {
  private static final Duration POLL = Duration.ofMillis(10);

  private final Launch launch;
  private volatile boolean stopping;

  private LoopEngine(Launch launch) {
    this.launch = launch;
  }

  static AutoCloseable start(Launch launch, Consumer<Throwable> onFailure) {
    LoopEngine loop = new LoopEngine(launch);
    Thread thread = new Thread(loop::run, "loop");
    thread.setUncaughtExceptionHandler((failed, failure) -> onFailure.accept(failure));
    thread.start();
    return () -> {
      loop.stopping = true;
      thread.join();
    };
  }

  private void run() {
    Map<String, Object> reading = new HashMap<>(Tuning.CONSUMER);
    reading.put("bootstrap.servers", launch.bootstrapServers());
    reading.put("group.id", launch.group());
    reading.put("isolation.level", "read_committed");
    reading.put("enable.auto.commit", false);
    reading.put("auto.offset.reset", "earliest");
    Map<String, Object> writing = new HashMap<>(Tuning.PRODUCER);
    writing.put("bootstrap.servers", launch.bootstrapServers());
    writing.put("transactional.id", launch.group());

    Serde<Payment> json = Json.serde(Payment.class);
    try (var consumer =
            new KafkaConsumer<>(reading, new StringDeserializer(), json.deserializer());
        var producer = new KafkaProducer<>(writing, new StringSerializer(), json.serializer())) {
      producer.initTransactions();
      consumer.subscribe(List.of(Job.INPUT));
      while (!stopping) {
        copyOneInterval(consumer, producer);
      }
    }
  }

  private static void copyOneInterval(
      KafkaConsumer<String, Payment> consumer, KafkaProducer<String, Payment> producer) {
    long dueNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(Tuning.COMMIT_INTERVAL_MS);
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    producer.beginTransaction();
    do {
      ConsumerRecords<String, Payment> records = consumer.poll(POLL);
      for (ConsumerRecord<String, Payment> record : records) {
        var unused = // A send that fails makes the commit fail.
            producer.send(
                new ProducerRecord<>(
                    Job.OUTPUT, null, record.timestamp(), record.key(), record.value()));
      }
      offsets.putAll(records.nextOffsets());
    } while (System.nanoTime() - dueNanos < 0);
    producer.sendOffsetsToTransaction(offsets, consumer.groupMetadata());
    producer.commitTransaction();
  }
}
