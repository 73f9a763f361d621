package dev.semel.chaos.cluster;

import dev.semel.chaos.process.Wait;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads partitions as any {@code read_committed} consumer would. */
public final class CommittedReader {
  private CommittedReader() {}

  /**
   * Reads from the start to the high watermarks, and so waits for open transactions. Returns the
   * partitions in which one still held it back when {@link Wait#LIMIT} had passed.
   */
  public static List<TopicPartition> read(
      Cluster cluster,
      Collection<TopicPartition> partitions,
      Consumer<ConsumerRecord<byte[], byte[]>> each) {
    Map<TopicPartition, Long> ends = cluster.topics().ends(partitions);
    var consumer =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers",
                cluster.directServers(),
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                20,
                "max.poll.records",
                10_000),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer());
    try {
      consumer.assign(partitions);
      long deadline = System.nanoTime() + Wait.LIMIT.toNanos();
      while (true) {
        var behind = partitions.stream().filter(p -> consumer.position(p) < ends.get(p)).toList();
        if (behind.isEmpty() || System.nanoTime() - deadline >= 0) {
          return behind;
        }
        consumer.poll(Duration.ofMillis(50)).forEach(each);
      }
    } finally {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }
}
