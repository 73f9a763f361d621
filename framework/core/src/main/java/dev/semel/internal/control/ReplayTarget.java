package dev.semel.internal.control;

import dev.semel.internal.model.Position;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** Where a replay moves a pipeline's sources. */
public sealed interface ReplayTarget {
  /** The start of every partition. */
  record Earliest() implements ReplayTarget {}

  /** The end of every partition. */
  record Latest() implements ReplayTarget {}

  /** Every partition's first record with this timestamp or a later one. */
  record Time(long millis) implements ReplayTarget {}

  /** These partitions, and no other. They may be a shuffle's. */
  record Offsets(Map<TopicPartition, Position> positions) implements ReplayTarget {}
}
