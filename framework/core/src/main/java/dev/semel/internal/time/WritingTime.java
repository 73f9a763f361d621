package dev.semel.internal.time;

import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.model.TimeStatus.Ceiling;
import dev.semel.internal.watermark.InputClock;
import dev.semel.internal.watermark.TaskClock;
import java.time.Duration;

/**
 * Bounds the event times of one source partition by their Kafka timestamps, since nothing can have
 * happened after it was written.
 *
 * <p>Some producers give every record one timestamp, which would hold the watermark for ever. In
 * the log that looks like one batch from a wrong clock. So a timestamp counts until a record with
 * it comes five minutes after the partition was read to its end, which no delivery explains.
 */
final class WritingTime {
  /** A smaller lead is not worth a word in {@code status}. */
  private static final long NOTED_LEAD_MILLIS = Duration.ofMinutes(1).toMillis();

  private final InputClock input;
  private final TaskClock clock;

  WritingTime(InputClock input, TaskClock clock) {
    this.input = input;
    this.clock = clock;
  }

  /** Returns how far a record may move its partition's time. */
  long bound(long time, long timestamp) {
    return time <= timestamp || timestamp < Times.YEAR_1971 || standsStill(timestamp)
        ? time
        : timestamp;
  }

  private boolean standsStill(long timestamp) {
    Ceiling ceiling = input.ceiling();
    return ceiling != null
        && timestamp <= ceiling.timestamp()
        && ceiling.readMillis() != TimeStatus.NO_TIME
        && clock.nowMillis() - ceiling.readMillis() >= EventTimeSpec.USUAL_SILENCE_MILLIS;
  }

  /** Notes a record that has moved time as far as it may. */
  void heard(long time, long timestamp) {
    Ceiling ceiling = input.ceiling();
    boolean held = time - timestamp > NOTED_LEAD_MILLIS && timestamp >= Times.YEAR_1971;
    if (ceiling == null || timestamp > ceiling.timestamp()) {
      input.setCeiling(held ? new Ceiling(timestamp, time, TimeStatus.NO_TIME) : null);
    } else if (held) {
      input.setCeiling(new Ceiling(ceiling.timestamp(), time, ceiling.readMillis()));
    }
  }
}
