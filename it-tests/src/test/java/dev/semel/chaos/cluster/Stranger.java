package dev.semel.chaos.cluster;

import dev.semel.harness.Wait;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** An open transaction of a producer that belongs to no pipeline, so that no worker ends it. */
public final class Stranger implements AutoCloseable {
  private final KafkaProducer<byte[], byte[]> producer;

  public Stranger(Cluster cluster, TopicPartition partition, byte[] key, byte[] value) {
    producer =
        new KafkaProducer<>(
            Map.of(
                "bootstrap.servers",
                cluster.directServers(),
                "transactional.id",
                "stranger-" + partition,
                "transaction.timeout.ms",
                600_000),
            new ByteArraySerializer(),
            new ByteArraySerializer());
    producer.initTransactions();
    producer.beginTransaction();
    Wait.get(
        producer.send(new ProducerRecord<>(partition.topic(), partition.partition(), key, value)));
  }

  public void abort() {
    producer.abortTransaction();
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }
}
