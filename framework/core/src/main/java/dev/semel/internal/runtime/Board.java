package dev.semel.internal.runtime;

import dev.semel.internal.model.TimeStatus;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * How far every source partition with event time had come, over all instances. Immutable.
 *
 * @param askedMillis the pipeline's clock before the cluster was asked
 * @param unbrokenSinceMillis since when it has answered with no long gap. Silence during an outage
 *     says nothing of a partition's producers
 */
record Board(Map<TopicPartition, Row> rows, long askedMillis, long unbrokenSinceMillis) {
  /**
   * One partition.
   *
   * @param time as last committed
   * @param end its high watermark
   * @param backlogged whether it has yet to commit what it held a while ago, and is to read that
   */
  record Row(TimeStatus time, long committed, long end, boolean backlogged) {
    boolean active() {
      return !time.closed() && !(time.idle() && committed >= end);
    }
  }
}
