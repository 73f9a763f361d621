package dev.semel.internal.time;

import dev.semel.internal.model.TimeStatus.Ceiling;
import dev.semel.internal.operator.InputClock;
import java.time.Duration;

/**
 * Bounds the event times of one source partition by their Kafka timestamps, since nothing can have
 * happened after it was written.
 *
 * <p>Some producers give every record one timestamp, which would hold the watermark for ever. A
 * timestamp no longer counts once the event times under it have moved on by a jump, and are further
 * ahead of it than a record may be of the clock. A wrong clock does not do that: the records that
 * it dates at one instant have much the same time.
 */
final class WritingTime {
  /** A smaller lead is not worth a word in {@code status}. */
  private static final long NOTED_LEAD_MILLIS = Duration.ofMinutes(1).toMillis();

  private final InputClock input;
  private final long aheadMillis;

  WritingTime(InputClock input, long aheadMillis) {
    this.input = input;
    this.aheadMillis = aheadMillis;
  }

  /** Returns how far a record may move its partition's time. */
  long bound(long time, long timestamp) {
    return time <= timestamp || timestamp < Times.YEAR_1971 || standsStill(time, timestamp)
        ? time
        : timestamp;
  }

  private boolean standsStill(long time, long timestamp) {
    Ceiling ceiling = input.ceiling();
    return ceiling != null
        && timestamp <= ceiling.timestamp()
        && time - ceiling.firstTime() > InputClock.JUMP_MILLIS
        && time - timestamp > aheadMillis;
  }

  /** Notes a record that has moved time as far as it may. */
  void heard(long time, long timestamp) {
    Ceiling ceiling = input.ceiling();
    if (ceiling == null || timestamp > ceiling.timestamp()) {
      boolean held = time - timestamp > NOTED_LEAD_MILLIS && timestamp >= Times.YEAR_1971;
      input.setCeiling(held ? new Ceiling(timestamp, time) : null);
    }
  }
}
