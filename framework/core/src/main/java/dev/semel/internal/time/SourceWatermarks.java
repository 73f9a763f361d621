package dev.semel.internal.time;

import dev.semel.internal.model.TimeStatus;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * How far every source partition with event time had come, over all instances, and every shuffle on
 * the way to a join's table. The offsets were read before the ends. Immutable.
 *
 * @param askedMillis the pipeline's clock before the cluster was asked
 * @param askedNanos the same moment, to tell what came before it
 * @param unbrokenSinceMillis since when it has answered with no long gap. Silence during an outage
 *     says nothing of a partition's producers
 * @param complete whether a partition that has reached its end is caught up
 */
public record SourceWatermarks(
    Map<TopicPartition, Row> rows,
    long askedMillis,
    long askedNanos,
    long unbrokenSinceMillis,
    boolean complete) {
  /**
   * One partition.
   *
   * @param time as last committed
   * @param finished the offset below which no record waits for a call or a retry
   * @param end its high watermark, or the end of this run if that is less
   * @param backlogged whether it has yet to commit what it held a while ago, and is to read that
   * @param heardMillis when this instance last saw it have a record, or {@link TimeStatus#NO_TIME}
   */
  public record Row(
      TimeStatus time,
      long committed,
      long finished,
      long end,
      boolean backlogged,
      long heardMillis) {

    boolean caughtUp() {
      return committed >= end;
    }

    boolean active() {
      return !time.closed() && !(time.idle() && caughtUp());
    }
  }

  /** Returns the rows of one topic. */
  public Map<TopicPartition, Row> of(String topic) {
    Map<TopicPartition, Row> own = new LinkedHashMap<>(rows);
    own.keySet().removeIf(partition -> !partition.topic().equals(topic));
    return own;
  }
}
