package dev.semel.internal.kafka;

import dev.semel.SemelException;
import org.apache.kafka.common.TopicPartition;

/**
 * A consumer's position is no longer in the log. That is a loss of input, unless the partition is a
 * shuffle's that another owner has since consumed and purged.
 */
public final class PositionGone extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final TopicPartition partition;
  private final SemelException report;

  public PositionGone(TopicPartition partition, SemelException report) {
    super(report.getMessage(), report);
    this.partition = partition;
    this.report = report;
  }

  public TopicPartition partition() {
    return partition;
  }

  /** Returns what the pipeline stops with if it is a loss. */
  public SemelException report() {
    return report;
  }
}
