package dev.semel.internal.time;

import dev.semel.SemelException;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.model.Timeliness;
import dev.semel.internal.record.RecordContext;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** The range of times and spans, which is narrow enough that no sum of a few overflows. */
public final class Times {
  public static final long EARLIEST = Instant.parse("0001-01-01T00:00:00Z").toEpochMilli();
  public static final long LATEST = Instant.parse("9999-12-31T23:59:59.999Z").toEpochMilli();
  public static final byte[] NO_NOTE = {};

  private static final Duration LONGEST = Duration.ofMillis(LATEST - EARLIEST);

  /** Kafka's timestamps below this are no clock's. */
  static final long YEAR_1971 = Instant.parse("1971-01-01T00:00:00Z").toEpochMilli();

  // In seconds, from September 2001 to 2100.
  private static final long FIRST_LIKELY_SECOND = 1_000_000_000L;
  private static final long LAST_LIKELY_SECOND = 4_102_444_800L;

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
              "%s is %d, which in milliseconds is outside the years 1 to 9999%s"
                  .formatted(
                      what,
                      millis,
                      likelySeconds(millis / 1_000_000)
                          ? ". It looks like microseconds: divide it by 1,000"
                          : likelySeconds(millis / 1_000_000_000)
                              ? ". It looks like nanoseconds: divide it by 1,000,000"
                              : ""))
          .within(Rejection.Scope.NO_RETRY);
    }
    return millis;
  }

  /** Throws if a time looks like seconds, unless one that is known to be good lies in 1970 too. */
  static void checkNotSeconds(String what, long millis, long known) {
    if (likelySeconds(millis) && (known == TimeStatus.NO_TIME || known >= YEAR_1971)) {
      throw new Rejection(
              "%s is %d, which in milliseconds is %s. It looks like seconds: multiply it by 1,000"
                  .formatted(what, millis, Instant.ofEpochMilli(millis)))
          .within(Rejection.Scope.NO_RETRY);
    }
  }

  private static boolean likelySeconds(long number) {
    return number >= FIRST_LIKELY_SECOND && number < LAST_LIKELY_SECOND;
  }

  /**
   * Returns how far time had come when a record came: its own time, or the watermark that it was
   * behind.
   */
  static long progressOf(RecordContext record) {
    return record.watermark() == Timeliness.CLOSED
        ? record.eventTime()
        : Math.max(record.eventTime(), record.watermark());
  }
}
