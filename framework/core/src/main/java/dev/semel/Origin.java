package dev.semel;

import java.io.Serializable;

/**
 * Where a record was read: from an input or, after a shuffle, from that. Whatever a step makes of a
 * record keeps its origin.
 *
 * @param topic the input topic
 * @param partition the partition of that topic
 * @param offset the record's offset in that partition
 * @param row its place, from 1, among the records that a shuffle has packed at that offset; 0 for a
 *     record that has the offset to itself
 */
public record Origin(String topic, int partition, long offset, int row) implements Serializable {
  /** Makes the origin of a record that has its offset to itself. */
  public Origin(String topic, int partition, long offset) {
    this(topic, partition, offset, 0);
  }

  @Override
  public String toString() {
    return "topic "
        + topic
        + ", partition "
        + partition
        + ", offset "
        + offset
        + (row == 0 ? "" : ", row " + row);
  }
}
