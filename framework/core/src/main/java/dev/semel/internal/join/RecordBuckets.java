package dev.semel.internal.join;

import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.TimerService;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.TimerQueue;
import java.nio.ByteBuffer;

/**
 * One side of an interval join, by key. A key's records lie in {@link Buckets} as long as the
 * interval, so a record reads two at most. A bucket goes once nothing can meet its latest record.
 */
final class RecordBuckets {
  private final Buckets buckets;
  private final TimerQueue timerQueue;
  private final long millis;
  private final long retention;

  /** A record can be met until the watermark is more than {@code retention} past it. */
  RecordBuckets(
      StateSpec state, StateSpec expiry, long millis, long retention, OperatorContext context) {
    this.buckets = new Buckets(context.state().cells(state));
    this.millis = millis;
    this.retention = retention;
    this.timerQueue =
        context
            .task()
            .timers
            .create(
                context,
                TimerService.Domain.EVENT_TIME,
                expiry,
                "expiry of a join's record",
                this::expire);
  }

  long millis() {
    return millis;
  }

  long retention() {
    return retention;
  }

  long startOf(long time) {
    return time - Math.floorMod(time, millis);
  }

  void add(byte[] key, long time, byte[] value) {
    long start = startOf(time);
    if (buckets.add(key, start, time, value)) {
      timerQueue.add(time + retention, key, ByteBuffer.allocate(Long.BYTES).putLong(start).array());
    }
  }

  /** Returns whether the key's bucket has any record between the two times, both included. */
  boolean find(byte[] key, long start, long earliest, long latest, Buckets.Match match) {
    return buckets.find(key, start, earliest, latest, match);
  }

  void saved() {
    buckets.saved();
  }

  void rollBack() {
    buckets.rollBack();
  }

  private void expire(long time, byte[] key, byte[] note) {
    long start = ByteBuffer.wrap(note).getLong();
    long due = buckets.latest(key, start) + retention;
    if (due > time) {
      timerQueue.add(due, key, note);
    } else {
      buckets.delete(key, start);
    }
  }
}
