package dev.semel.internal.operator;

import dev.semel.internal.model.ShuffleTopic;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Where a task's records go. Each method adds one to the open epoch, or throws a {@code Rejection}
 * if Kafka would refuse it.
 */
public interface Destination {
  void write(
      String topic,
      long timestamp,
      byte @Nullable [] key,
      byte @Nullable [] value,
      Header[] headers);

  /** The record gets the time at which it is sent, so that retention never goes by event time. */
  void write(
      ShuffleTopic shuffle, int partition, byte @Nullable [] key, byte[] value, Header[] headers);
}
