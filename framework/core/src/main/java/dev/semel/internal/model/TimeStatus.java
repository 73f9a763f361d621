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
 * @param ceiling set while the records' Kafka timestamps hold the watermark back
 * @param quiet set while the partition is silent, and is still waited for
 */
public record TimeStatus(
    long watermark,
    boolean idle,
    boolean closed,
    boolean due,
    @Nullable Claim claim,
    @Nullable Ceiling ceiling,
    @Nullable Quiet quiet) {
  /** Stands for no watermark, and for no event time. */
  public static final long NO_TIME = Long.MIN_VALUE;

  public static final TimeStatus NONE = at(NO_TIME);

  /**
   * A watermark that the partition's next record has yet to confirm.
   *
   * @param fast whether its record was ahead of the clock, as opposed to far ahead of the last
   */
  public record Claim(long watermark, boolean fast) {}

  /**
   * The latest Kafka timestamp of a run of records that were all dated well after it.
   *
   * @param lastTime the event time of the last of them
   * @param readMillis when the partition was first seen read to its end since, or {@link #NO_TIME}
   */
  public record Ceiling(long timestamp, long lastTime, long readMillis) {}

  /**
   * How far a wait for a silent partition has come, so that a restart does not begin it anew.
   *
   * @param millis how much of the silence has been watched
   * @param target the watermark of the other partitions when it began, or {@link #NO_TIME}
   * @param heardMillis when those last had a record, or {@link #NO_TIME}
   * @param woke whether the whole topic has woken from a silence meanwhile
   */
  public record Quiet(long millis, long target, long heardMillis, boolean woke) {
    public static Quiet of(long millis) {
      return new Quiet(millis, NO_TIME, NO_TIME, false);
    }
  }

  public static TimeStatus at(long watermark) {
    return new TimeStatus(watermark, false, false, false, null, null, null);
  }

  public static TimeStatus idleAt(long watermark) {
    return new TimeStatus(watermark, true, false, false, null, null, null);
  }

  public static TimeStatus closedAt(long watermark) {
    return new TimeStatus(watermark, false, true, false, null, null, null);
  }

  public TimeStatus withDue(boolean isDue) {
    return new TimeStatus(watermark, idle, closed, isDue, claim, ceiling, quiet);
  }

  public TimeStatus withQuiet(@Nullable Quiet soFar) {
    return new TimeStatus(watermark, idle, closed, due, claim, ceiling, soFar);
  }
}
