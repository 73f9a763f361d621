package dev.semel.internal.model;

/**
 * How far one input partition has come in event time. It is committed with the partition's offset.
 *
 * @param watermark no further record is on time with an event time below this
 * @param idle the partition is caught up and silent, so the others need not wait for it
 * @param closed no further record comes at all. The watermark stays the last one before that
 * @param due the task still has something to fire or to tell, even if no record comes
 */
public record TimeStatus(long watermark, boolean idle, boolean closed, boolean due) {
  /** Stands for no watermark, and for no event time. */
  public static final long NO_TIME = Long.MIN_VALUE;

  public static final TimeStatus NONE = new TimeStatus(NO_TIME, false, false, false);

  public TimeStatus withDue(boolean isDue) {
    return new TimeStatus(watermark, idle, closed, isDue);
  }
}
