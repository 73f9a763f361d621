package dev.semel.internal.kafka;

import dev.semel.internal.model.Changes;
import dev.semel.internal.model.Outputs;
import dev.semel.internal.model.ProducerNeeds;
import java.time.Duration;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** A worker's producer. It decides nothing; the commit machine does. One thread; calls block. */
public interface Writer {
  /**
   * Replaces the producer. On return, any earlier transaction of this worker has ended. Its
   * timeouts are as near to the needs as the broker allows.
   *
   * @return how many times their usual length the timeouts are
   */
  int open(ProducerNeeds needs);

  /** Replaces the producer with one of the usual settings. */
  default void open() {
    open(ProducerNeeds.NONE);
  }

  /** Begins a transaction with no offsets, for a command. */
  void begin();

  void beginWithOffsets(
      Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata group);

  /** Returns what a command, which is no member, sends its offsets with. */
  @SuppressWarnings("removal") // Only a member can get one otherwise.
  static ConsumerGroupMetadata outsideOf(String group) {
    return new ConsumerGroupMetadata(group);
  }

  /** Waits until it is known that no change of a topic has spoilt the epoch, as a commit does. */
  default void checkTopics() {}

  void send(Outputs outputs);

  /**
   * Sends at least one change.
   *
   * @return tells the offset after the last of them, once that is acknowledged
   */
  Receipt send(TopicPartition changelog, Changes changes);

  /** Commits the transaction or, without one, waits until all records are acknowledged. */
  void commit();

  /** Returns how many partitions got records in the last commit. */
  int partitionsWritten();

  /** Returns whether Kafka has lately been taking the records of the present attempt. */
  boolean progressedWithin(long nanos);

  void abort();

  /** Closes the producer, which aborts an open transaction if there is time. */
  void close(Duration timeout);

  /** Where sent changes ended up. */
  @FunctionalInterface
  interface Receipt {
    /** Returns nothing unless the changes are acknowledged. */
    OptionalLong nextOffset();
  }
}
