package dev.semel.internal.model;

import org.jspecify.annotations.Nullable;

/**
 * How far one input partition has come in event time. It is committed with the partition's offset.
 *
 * @param watermark a further record is behind if its event time is below this
 * @param idle the partition is caught up and silent, so the others need not wait for it
 * @param closed no further record comes at all. The watermark stays the last one before that
 * @param due the task still has something to fire or to tell, even if no record comes
 * @param claim the move of the watermark that the last record asks for, if that is in doubt
 */
public record TimeStatus(
    long watermark, boolean idle, boolean closed, boolean due, @Nullable Claim claim) {
  /** Stands for no watermark, and for no event time. */
  public static final long NO_TIME = Long.MIN_VALUE;

  public static final TimeStatus NONE = at(NO_TIME);

  /**
   * A watermark that the partition's next record has yet to confirm.
   *
   * @param fast whether its record was ahead of the clock, as opposed to far ahead of the last
   */
  public record Claim(long watermark, boolean fast) {}

  public static TimeStatus at(long watermark) {
    return new TimeStatus(watermark, false, false, false, null);
  }

  public static TimeStatus idleAt(long watermark) {
    return new TimeStatus(watermark, true, false, false, null);
  }

  public static TimeStatus closedAt(long watermark) {
    return new TimeStatus(watermark, false, true, false, null);
  }

  public TimeStatus withDue(boolean isDue) {
    return new TimeStatus(watermark, idle, closed, isDue, claim);
  }
}
