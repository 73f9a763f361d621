package dev.semel.internal.model;

import org.apache.kafka.common.TopicPartition;

/** Where a run to the end stops. */
public interface RunEnds {
  /** Returns whether the run closes every window when it gets there. */
  boolean closes();

  /** Returns the end of the redrive topic. */
  long redrives();

  long of(TopicPartition partition);
}
