package dev.semel.internal.kafka;

import dev.semel.internal.model.InputBatch;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.common.TopicPartition;

/** Reads committed changelog records, in no group. One thread. */
public interface ChangelogReader {
  /** Reads the partition from {@code offset} on. */
  void start(TopicPartition changelog, long offset);

  /** Stops reading the partition, if it is being read. */
  void stop(TopicPartition changelog);

  /** Returns what has arrived. At least one partition must be started. */
  List<InputBatch> poll(Duration timeout);

  void close();
}
