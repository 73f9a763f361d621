package dev.semel.internal.operator;

import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Where a task's sinks put their records. */
@FunctionalInterface
public interface Destination {
  /** Adds a record to the open epoch, or throws a {@code Rejection} if Kafka would refuse it. */
  void write(
      String topic,
      long timestamp,
      byte @Nullable [] key,
      byte @Nullable [] value,
      Header[] headers);
}
