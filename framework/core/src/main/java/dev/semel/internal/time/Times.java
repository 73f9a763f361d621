package dev.semel.internal.time;

import dev.semel.SemelException;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.operator.Alarms;
import dev.semel.internal.operator.Item;
import dev.semel.internal.operator.TaskClock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** The range of times and spans, which is narrow enough that no sum of a few overflows. */
public final class Times {
  public static final long EARLIEST = Instant.parse("0001-01-01T00:00:00Z").toEpochMilli();
  public static final long LATEST = Instant.parse("9999-12-31T23:59:59.999Z").toEpochMilli();
  static final byte[] NO_NOTE = {};

  private static final Duration LONGEST = Duration.ofMillis(LATEST - EARLIEST);

  private Times() {}

  /** Returns an author's span, which may be zero. One beyond all times is as good as that. */
  public static long millis(String what, Duration span) {
    if (span.isNegative()
        || (span.compareTo(LONGEST) < 0 && !span.truncatedTo(ChronoUnit.MILLIS).equals(span))) {
      throw new SemelException(
          "The %s is %s, but must be whole milliseconds and not negative.".formatted(what, span));
    }
    return (span.compareTo(LONGEST) < 0 ? span : LONGEST).toMillis();
  }

  public static long positiveMillis(String what, Duration span) {
    if (span.isZero()) {
      throw new SemelException("The " + what + " must be more than zero.");
    }
    return millis(what, span);
  }

  static long check(String what, long millis) {
    if (millis < EARLIEST || millis > LATEST) {
      throw new Rejection(
          "%s is %d, which in milliseconds is outside the years 1 to 9999".formatted(what, millis));
    }
    return millis;
  }

  /** Returns the time that counts for an item: its event time, or else the clock's. */
  static long of(Item item, Alarms.Domain domain, TaskClock clock) {
    return domain == Alarms.Domain.EVENT_TIME ? item.eventTime() : clock.nowMillis();
  }
}
