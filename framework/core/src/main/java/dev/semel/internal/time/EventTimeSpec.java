package dev.semel.internal.time;

import java.time.Duration;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * How one source gets its event time.
 *
 * @param timeOf null for the records' timestamps
 * @param idleMillis {@link #NOT_BY_THE_CLOCK} unless the author asks for the wall clock to move
 *     time
 * @param setAside the topic for records that are too late or too early, if the author names one
 * @param early1970 whether times are taken that look like seconds
 */
public record EventTimeSpec(
    @Nullable ToLongFunction<Object> timeOf,
    long disorderMillis,
    long idleMillis,
    long aheadMillis,
    @Nullable String setAside,
    boolean early1970) {
  public static final long NOT_BY_THE_CLOCK = 0;

  /** Well above the two minutes for which Kafka's producer tries to deliver a record. */
  public static final long USUAL_SILENCE_MILLIS = Duration.ofMinutes(5).toMillis();

  public static EventTimeSpec of(@Nullable ToLongFunction<Object> timeOf) {
    return new EventTimeSpec(
        timeOf, 0, NOT_BY_THE_CLOCK, Duration.ofHours(1).toMillis(), null, false);
  }

  public boolean byTheClock() {
    return idleMillis != NOT_BY_THE_CLOCK;
  }

  /** Returns how long a silent partition is waited for. */
  public long silenceMillis() {
    return byTheClock() ? idleMillis : USUAL_SILENCE_MILLIS;
  }

  /** Returns whether nothing but its own records may move its time. */
  public boolean neverIdle() {
    return idleMillis >= Times.LATEST - Times.EARLIEST;
  }
}
