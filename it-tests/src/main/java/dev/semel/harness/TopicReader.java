package dev.semel.harness;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Deserializer;

/** Reads partitions from their start, as any consumer would. For one thread and one read. */
public final class TopicReader<T> implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(20);

  private final KafkaConsumer<T, T> consumer;

  /** {@code isolation} is {@code read_committed} or {@code read_uncommitted}. */
  public TopicReader(String servers, String isolation, Deserializer<T> deserializer) {
    consumer =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers",
                servers,
                "isolation.level",
                isolation,
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                10,
                "max.poll.records",
                10_000),
            deserializer,
            deserializer);
  }

  /** Reads all that is visible now. It waits for no open transaction. */
  public void readVisible(
      Collection<TopicPartition> partitions, Consumer<ConsumerRecord<T, T>> each) {
    consumer.assign(partitions);
    Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
    while (!behind(ends).isEmpty()) {
      consumer.poll(POLL).forEach(each);
    }
  }

  /**
   * Reads up to these offsets, and so waits for the transactions that are open before them. Returns
   * the partitions in which one still held it back when {@link Wait#LIMIT} had passed.
   */
  public List<TopicPartition> readTo(
      Map<TopicPartition, Long> ends, Consumer<ConsumerRecord<T, T>> each) {
    consumer.assign(ends.keySet());
    long deadlineNanos = System.nanoTime() + Wait.LIMIT.toNanos();
    while (!behind(ends).isEmpty() && System.nanoTime() - deadlineNanos < 0) {
      consumer.poll(POLL).forEach(each);
    }
    return behind(ends);
  }

  private List<TopicPartition> behind(Map<TopicPartition, Long> ends) {
    return ends.entrySet().stream()
        .filter(end -> consumer.position(end.getKey()) < end.getValue())
        .map(Map.Entry::getKey)
        .toList();
  }

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }
}
