package dev.semel.internal.watermark;

import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.model.Timeliness;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The event time of one input partition, or of the table of one join. It returns to savepoints with
 * its task.
 */
public final class InputClock {
  /** A greater move may come of a wrong clock, so one record cannot make it alone. */
  public static final long JUMP_MILLIS = Duration.ofMinutes(10).toMillis();

  private TimeStatus saved;
  private long watermark;
  private boolean idle;
  private boolean closed;
  private TimeStatus.@Nullable Claim claim;
  private TimeStatus.@Nullable Ceiling ceiling;
  private TimeStatus.@Nullable Quiet quiet;
  private boolean heardLately;

  InputClock(TimeStatus committed) {
    saved = committed;
    rollBack();
  }

  public long watermark() {
    return watermark;
  }

  public boolean closed() {
    return closed;
  }

  /** Returns the watermark that a record which comes now is judged by. */
  public long floor() {
    return closed ? Timeliness.CLOSED : watermark;
  }

  public TimeStatus.@Nullable Claim claim() {
    return claim;
  }

  public TimeStatus.@Nullable Ceiling ceiling() {
    return ceiling;
  }

  public void setCeiling(TimeStatus.@Nullable Ceiling to) {
    ceiling = to;
  }

  /**
   * Lets the last record's claim count as far as the next record, which asks for {@code to},
   * agrees.
   */
  public void confirm(long to) {
    TimeStatus.Claim last = claim;
    if (last != null) {
      // A partition's first record was in doubt only for want of anything to compare it with.
      boolean ordinary =
          watermark == TimeStatus.NO_TIME && !last.fast() && to >= last.watermark() - JUMP_MILLIS;
      watermark = Math.max(watermark, ordinary ? last.watermark() : Math.min(last.watermark(), to));
      claim = null;
    }
  }

  /** Returns whether {@link #noteReadToEnd} would change anything. */
  public boolean awaitsEnd() {
    return claim != null || (ceiling != null && ceiling.readMillis() == TimeStatus.NO_TIME);
  }

  /** Notes that no record follows the last, whose claim then counts in full. */
  public void noteReadToEnd(long nowMillis) {
    confirm(Long.MAX_VALUE);
    TimeStatus.Ceiling last = ceiling;
    if (last != null && last.readMillis() == TimeStatus.NO_TIME) {
      ceiling = new TimeStatus.Ceiling(last.timestamp(), last.lastTime(), nowMillis);
    }
  }

  /** Notes a record that asks for a watermark. It is {@code fast} if it was ahead of the clock. */
  public void heard(long to, boolean fast) {
    idle = false;
    quiet = null;
    heardLately = true;
    if (to <= watermark) {
      return;
    }
    if (fast || to - JUMP_MILLIS > watermark) {
      claim = new TimeStatus.Claim(to, fast);
    } else {
      watermark = to;
    }
  }

  /** Returns whether it has {@link #heard} a record since the last call. */
  public boolean takeHeard() {
    boolean heard = heardLately;
    heardLately = false;
    return heard;
  }

  public void raise(TimeStatus to) {
    confirm(Long.MAX_VALUE);
    watermark = Math.max(watermark, to.watermark());
    idle = to.idle();
    quiet = to.quiet();
    closed |= to.closed();
  }

  /** Raises the watermark for good. Only before the task's first work. */
  void startAtLeastAt(long least) {
    watermark = Math.max(watermark, least);
    save();
  }

  public TimeStatus status() {
    return new TimeStatus(watermark, idle, closed, false, claim, ceiling, quiet);
  }

  void save() {
    saved = status();
  }

  void rollBack() {
    watermark = saved.watermark();
    idle = saved.idle();
    closed = saved.closed();
    claim = saved.claim();
    ceiling = saved.ceiling();
    quiet = saved.quiet();
  }
}
