package dev.semel.internal.task;

import dev.semel.internal.loop.Loop;
import dev.semel.internal.operator.PendingRecords;
import dev.semel.internal.operator.TimerService;
import dev.semel.internal.state.TimerQueue;
import java.util.concurrent.TimeUnit;

/** The windows, timers and expiries that are due. */
final class TimerWork implements WorkSource {
  /** The wall clock may be set, so a task does not sleep all the way to its next timer. */
  private static final long LONGEST_SLEEP_MILLIS = 250;

  private final TaskParts parts;
  private final TimerService timers;
  private final OpenEpoch epoch;

  TimerWork(TaskParts parts, OpenEpoch epoch) {
    this.parts = parts;
    this.timers = parts.context.timers;
    this.epoch = epoch;
  }

  @Override
  public void open() {
    timers.open();
  }

  @Override
  public long tend(long nowNanos, boolean mayCall) {
    long next = timers.nextWallClockTime();
    if (next == TimerQueue.NEVER || !parts.hasRoom()) {
      return Loop.UNTIL_MAIL;
    }
    long millis = Math.min(LONGEST_SLEEP_MILLIS, next + 1 - parts.time.clock.nowMillis());
    return TimeUnit.MILLISECONDS.toNanos(Math.max(1, millis));
  }

  @Override
  public boolean ready(boolean onWallClockToo) {
    PendingRecords pending = parts.context.pendingRecords();
    if (pending != null && pending.full()) {
      return pending.needsFiringAt(timers.nextPosition());
    }
    return parts.hasRoom() && (onWallClockToo ? timers.due() : timers.dueInEventTime());
  }

  @Override
  public void run(long maxBytes) {
    epoch.process(parts.firings, maxBytes);
  }

  @Override
  public boolean unfinished() {
    return timers.due();
  }
}
