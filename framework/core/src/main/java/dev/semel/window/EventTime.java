package dev.semel.window;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.plan.Names;
import dev.semel.internal.time.EventTimeSpec;
import dev.semel.internal.time.Times;
import java.time.Duration;
import java.util.function.ToLongFunction;

/**
 * Where the records of a topic get their event time, and how long to wait for stragglers.
 * Immutable.
 *
 * <p>Each partition has a watermark: the greatest event time that it has had, less the allowed
 * disorder. A record below its own partition's watermark is late, and reaches no step. So as long
 * as no partition goes idle, what is late depends on the log alone: not on speed, crashes or the
 * number of instances.
 *
 * <pre>{@code
 * pipeline.read(payments, EventTime.of(Payment::millis).disorder(Duration.ofSeconds(30)))
 * }</pre>
 *
 * @param <V> the topic's values
 */
public final class EventTime<V> {
  private static final long IDLE_MILLIS = Duration.ofMinutes(1).toMillis();
  private static final long AHEAD_MILLIS = Duration.ofHours(1).toMillis();

  static {
    Access.open();
  }

  final EventTimeSpec spec;

  private EventTime(EventTimeSpec spec) {
    this.spec = spec;
  }

  /** Takes each record's Kafka timestamp. A record without one is a bad record. */
  public static <V> EventTime<V> ofTimestamps() {
    return new EventTime<>(new EventTimeSpec(null, 0, IDLE_MILLIS, AHEAD_MILLIS, null));
  }

  /**
   * Takes it from each value, in milliseconds since 1970. A time outside the years 1 to 9999 makes
   * a bad record. The function never gets a tombstone, which has its partition's greatest time so
   * far.
   */
  @SuppressWarnings("unchecked") // It is given only to a topic of V.
  public static <V> EventTime<V> of(ToLongFunction<? super V> millis) {
    requireNonNull(millis, "millis");
    return new EventTime<>(
        new EventTimeSpec((ToLongFunction<Object>) millis, 0, IDLE_MILLIS, AHEAD_MILLIS, null));
  }

  /** Sets how far a record may be behind an earlier one of its partition; not at all otherwise. */
  public EventTime<V> disorder(Duration allowed) {
    return new EventTime<>(
        new EventTimeSpec(
            spec.timeOf(),
            Times.millis("disorder", allowed),
            spec.idleMillis(),
            spec.aheadMillis(),
            spec.setAside()));
  }

  /**
   * Sets how long a partition must be caught up and silent to count as idle; a minute otherwise. An
   * idle partition's watermark follows the slowest active one's or, with none active, the clock's
   * pace. So windows close when input stops, and records that a producer held back for longer than
   * this and the disorder may be late. {@code ChronoUnit.FOREVER.getDuration()} turns it off.
   */
  public EventTime<V> idleAfter(Duration silence) {
    return new EventTime<>(
        new EventTimeSpec(
            spec.timeOf(),
            spec.disorderMillis(),
            Times.positiveMillis("idle time", silence),
            spec.aheadMillis(),
            spec.setAside()));
  }

  /**
   * Sets how far ahead of the clock a time may be; an hour otherwise. A record beyond that moves no
   * watermark. It is set aside if there is a topic for that, and is a bad record if not.
   */
  public EventTime<V> maxAhead(Duration limit) {
    return new EventTime<>(
        new EventTimeSpec(
            spec.timeOf(),
            spec.disorderMillis(),
            spec.idleMillis(),
            Times.millis("limit ahead", limit),
            spec.setAside()));
  }

  /**
   * Writes records that are late or too far ahead to a topic, exactly once and with their original
   * bytes. Otherwise late ones are counted in the log and dropped. The header {@code semel.reason}
   * is {@code late} or {@code future}; {@code semel.topic}, {@code semel.partition}, {@code
   * semel.offset} and {@code semel.event-time} say the rest.
   */
  public EventTime<V> setAsideTo(String topic) {
    return new EventTime<>(
        new EventTimeSpec(
            spec.timeOf(),
            spec.disorderMillis(),
            spec.idleMillis(),
            spec.aheadMillis(),
            Names.checkTopic(topic)));
  }
}
