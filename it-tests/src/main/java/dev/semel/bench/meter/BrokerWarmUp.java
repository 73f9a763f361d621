package dev.semel.bench.meter;

import dev.semel.bench.BenchException;
import dev.semel.bench.engine.Tuning;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Runs small transactions, so that the first engine does not pay for compiling the broker. */
public final class BrokerWarmUp {
  private static final String NAME = "warm-up";
  private static final Duration LENGTH = Duration.ofSeconds(8);

  private BrokerWarmUp() {}

  public static void run(Broker broker) throws BenchException, IOException, InterruptedException {
    broker.create(NAME, Tuning.PARTITIONS);
    ConsumerGroupMetadata group = groupWithNoMembers(broker);
    try (var producer = broker.producer(Map.of("transactional.id", NAME, "retry.backoff.ms", "1"));
        var reader = broker.reader(NAME)) {
      producer.initTransactions();
      long startNanos = System.nanoTime();
      while (System.nanoTime() - startNanos < LENGTH.toNanos()) {
        producer.beginTransaction();
        for (int i = 0; i < 1_000; i++) {
          var unused = // A send that fails makes the commit fail.
              producer.send(new ProducerRecord<>(NAME, "key" + i, NAME));
        }
        producer.sendOffsetsToTransaction(reader.poll(Duration.ZERO).nextOffsets(), group);
        producer.commitTransaction();
        broker.committed(NAME);
      }
    }
    broker.keepOnly(Set.of());
  }

  private static ConsumerGroupMetadata groupWithNoMembers(Broker broker) {
    Map<String, Object> settings =
        Map.of("bootstrap.servers", broker.bootstrapServers(), "group.id", NAME);
    try (var consumer =
        new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      return consumer.groupMetadata();
    }
  }
}
