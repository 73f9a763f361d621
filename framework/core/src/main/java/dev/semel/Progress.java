package dev.semel;

import java.util.OptionalLong;
import org.apache.kafka.common.TopicPartition;

/** How far a running instance has come in one input partition. A snapshot. */
public final class Progress {
  private final TopicPartition partition;
  private final long position;
  private final OptionalLong committed;

  Progress(TopicPartition partition, long position, OptionalLong committed) {
    this.partition = partition;
    this.position = position;
    this.committed = committed;
  }

  /** Returns the input partition. */
  public TopicPartition partition() {
    return partition;
  }

  /** Returns the next offset to process. It is in memory only, and runs ahead of the commits. */
  public long position() {
    return position;
  }

  /** Returns where a new owner would start; empty before the first commit. */
  public OptionalLong committed() {
    return committed;
  }

  @Override
  public String toString() {
    return "%s: position %d, committed %s"
        .formatted(partition, position, committed.isPresent() ? committed.getAsLong() : "nothing");
  }
}
