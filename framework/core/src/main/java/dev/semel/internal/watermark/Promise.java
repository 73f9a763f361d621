package dev.semel.internal.watermark;

import java.util.Map;

/**
 * A task's watermark for one shuffle, as its stamp has it. It holds for each receiver that has read
 * the last watermark record which the task sent it, since no record of the task's followed that.
 * Immutable.
 *
 * @param toldAll the watermark that the task last sent to every partition
 * @param toldSince by partition, those that it has sent since
 */
public record Promise(long watermark, long toldAll, Map<Integer, Long> toldSince) {
  /** Returns the sender's watermark for a partition whose last word from it was {@code heard}. */
  public long watermarkFor(int partition, long heard) {
    return heard >= toldSince.getOrDefault(partition, toldAll) ? Math.max(heard, watermark) : heard;
  }
}
