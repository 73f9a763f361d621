package dev.semel;

import java.io.Serializable;

/**
 * Where a record was read: from an input or, after a shuffle, from that. Whatever a step makes of a
 * record keeps its origin.
 *
 * @param topic the input topic
 * @param partition the partition of that topic
 * @param offset the record's offset in that partition
 */
public record Origin(String topic, int partition, long offset) implements Serializable {
  @Override
  public String toString() {
    return "topic " + topic + ", partition " + partition + ", offset " + offset;
  }
}
