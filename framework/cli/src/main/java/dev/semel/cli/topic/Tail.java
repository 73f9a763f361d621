package dev.semel.cli.topic;

import dev.semel.SemelException;
import dev.semel.cli.text.Causes;
import dev.semel.internal.settings.Client;
import dev.semel.internal.settings.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads a topic's committed records from the beginning, as lines of JSON. For one thread. */
public final class Tail implements AutoCloseable {
  private static final int MAX_POLL_RECORDS = 50;
  private static final Duration POLL = Duration.ofMillis(100);
  private static final long CHECK_INTERVAL_NANOS = Duration.ofSeconds(2).toNanos();

  private final String topic;
  private final Cluster cluster;
  private final KafkaConsumer<byte[], byte[]> consumer;

  /** Creates a reader that joins no group and commits no offsets. */
  public Tail(Settings settings, String topic) {
    this.topic = topic;
    Map<String, Object> config = settings.givenFor(Client.CONSUMER);
    // These belong to a pipeline that shares the config file.
    config.keySet().removeIf(name -> name.startsWith("group."));
    config.put("isolation.level", "read_committed");
    config.put("enable.auto.commit", false);
    config.put("allow.auto.create.topics", false);
    config.put("auto.offset.reset", "none");
    config.putIfAbsent("fetch.max.wait.ms", (int) POLL.toMillis());
    // Kafka bounds a poll's bytes only while they are compressed.
    config.putIfAbsent("max.poll.records", MAX_POLL_RECORDS);
    this.cluster = new Cluster(settings, topic);
    try {
      this.consumer =
          new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    } catch (KafkaException e) {
      cluster.close();
      throw explained(e);
    }
  }

  /**
   * Hands over, in batches, the records that a {@code read_committed} reader could see at the call.
   *
   * @return false if an open transaction made a partition end early
   */
  public boolean toEnd(Consumer<List<String>> lines) {
    try {
      Cluster.Ends ends = cluster.settledEnds(assignPartitions(), Duration.ofMillis(500));
      Map<TopicPartition, Long> unfinished = new HashMap<>(ends.endsExclusive());
      long checkedNanos = System.nanoTime();
      while (!unfinished.isEmpty()) {
        lines.accept(poll(record -> isBefore(record, unfinished)));
        // The position, unlike the last record's offset, also passes markers and aborted records.
        List<TopicPartition> finished =
            unfinished.entrySet().stream()
                .filter(end -> consumer.position(end.getKey()) >= end.getValue())
                .map(Map.Entry::getKey)
                .toList();
        consumer.pause(finished);
        finished.forEach(unfinished::remove);
        checkedNanos = checkTopicIfDue(checkedNanos);
      }
      return !ends.heldBack();
    } catch (KafkaException e) {
      throw explained(e);
    }
  }

  /** Hands over batches of records as they are committed, until the thread is interrupted. */
  public void follow(Consumer<List<String>> lines) {
    try {
      assignPartitions();
      long checkedNanos = System.nanoTime();
      while (true) {
        lines.accept(poll(record -> true));
        checkedNanos = checkTopicIfDue(checkedNanos);
      }
    } catch (InterruptException e) {
      // The only way to end.
    } catch (KafkaException e) {
      throw explained(e);
    }
  }

  private static boolean isBefore(ConsumerRecord<?, ?> record, Map<TopicPartition, Long> ends) {
    return record.offset()
        < ends.getOrDefault(new TopicPartition(record.topic(), record.partition()), 0L);
  }

  private List<String> poll(Predicate<ConsumerRecord<?, ?>> wanted) {
    List<String> lines = new ArrayList<>();
    for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
      if (wanted.test(record)) {
        lines.add(RecordJson.of(record));
      }
    }
    return lines;
  }

  /** A consumer would wait in silence for a broker or a topic that is gone. */
  private long checkTopicIfDue(long checkedNanos) {
    if (System.nanoTime() - checkedNanos < CHECK_INTERVAL_NANOS) {
      return checkedNanos;
    }
    assignPartitions();
    return System.nanoTime();
  }

  /** Starts to read any partition that is new, and returns them all. */
  private List<TopicPartition> assignPartitions() {
    List<TopicPartition> partitions = cluster.expectedPartitions();
    if (partitions.isEmpty()) {
      throw new SemelException("The topic " + topic + " does not exist.");
    }
    List<TopicPartition> added = new ArrayList<>(partitions);
    added.removeAll(consumer.assignment());
    if (!added.isEmpty()) {
      consumer.assign(partitions);
      consumer.seekToBeginning(added);
    }
    return partitions;
  }

  private SemelException explained(KafkaException e) {
    String reason =
        e instanceof OffsetOutOfRangeException
            ? "records were deleted before they could be read."
            : Causes.describe(e);
    return new SemelException(
        e instanceof InterruptException
            ? "Stopped before the end of the topic " + topic + "."
            : "Cannot read the topic " + topic + ": " + reason,
        e);
  }

  @Override
  public void close() {
    // Kafka's clients throw if they are closed on an interrupted thread.
    boolean interrupted = Thread.interrupted();
    try (cluster) {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
