package dev.semel.internal.watermark;

import java.util.Map;

/**
 * A task's watermark for one shuffle, as its stamp has it. It holds for each receiver that has read
 * the last watermark record which the task sent it, since no record of the task's followed that.
 * Immutable.
 *
 * @param tenure marks the watermark records of the task's present tenure. Those of an earlier one
 *     may name any time, since a watermark goes back when offsets are set by hand.
 * @param toldAll the watermark that the task last sent to every partition
 * @param toldSince by partition, those that it has sent since
 */
public record Promise(long tenure, long watermark, long toldAll, Map<Integer, Long> toldSince) {
  /** Returns whether it holds for a partition, given the last watermark record that it has read. */
  public boolean holdsFor(int partition, long heardTenure, long heard) {
    return heardTenure == tenure && heard >= toldSince.getOrDefault(partition, toldAll);
  }
}
