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
 * disorder. A record below its own partition's watermark is behind. Each step takes such a record
 * if it can still give the right result, as a window that is still open can. Otherwise the record
 * is late for that step, and goes to the topic {@code PIPELINE-late}.
 *
 * <p>The time of a topic that is wholly silent stands still. A silent partition follows the active
 * ones of its topic after five minutes.
 *
 * <pre>{@code
 * pipeline.read(payments, EventTime.of(Payment::millis).disorder(Duration.ofSeconds(30)))
 * }</pre>
 *
 * @param <V> the topic's values
 */
public final class EventTime<V> {
  static {
    Access.open();
  }

  final EventTimeSpec spec;

  private EventTime(EventTimeSpec spec) {
    this.spec = spec;
  }

  /** Takes each record's Kafka timestamp. A record without one is a bad record. */
  public static <V> EventTime<V> ofTimestamps() {
    return new EventTime<>(EventTimeSpec.of(null));
  }

  /**
   * Takes it from each value, in milliseconds since 1970. A time outside the years 1 to 9999 makes
   * a bad record, and so does one that looks like seconds. The function never gets a tombstone,
   * which moves no watermark and has its partition's greatest time so far. If there is none, or in
   * the table of {@link Join#asOf}, it has its Kafka timestamp.
   */
  @SuppressWarnings("unchecked") // It is given only to a topic of V.
  public static <V> EventTime<V> of(ToLongFunction<? super V> millis) {
    requireNonNull(millis, "millis");
    return new EventTime<>(EventTimeSpec.of((ToLongFunction<Object>) millis));
  }

  /** Sets how far a record may be behind an earlier one of its partition; not at all otherwise. */
  public EventTime<V> disorder(Duration allowed) {
    return new EventTime<>(
        new EventTimeSpec(
            spec.timeOf(),
            Times.millis("disorder", allowed),
            spec.idleMillis(),
            spec.aheadMillis(),
            spec.setAside(),
            spec.early1970()));
  }

  /**
   * Lets the wall clock move event time. A partition that is caught up and silent for so long is
   * idle. Its watermark follows the slowest active partition or, with none active, the clock's
   * pace. So windows close when input stops, and records that a producer held back for longer than
   * this and the disorder may be late.
   *
   * <p>With {@code ChronoUnit.FOREVER.getDuration()} a partition's time moves by its own records
   * alone: it follows neither other partitions nor, as a table, its stream.
   */
  public EventTime<V> idleAfter(Duration silence) {
    return new EventTime<>(
        new EventTimeSpec(
            spec.timeOf(),
            spec.disorderMillis(),
            Times.positiveMillis("idle time", silence),
            spec.aheadMillis(),
            spec.setAside(),
            spec.early1970()));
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
            spec.setAside(),
            spec.early1970()));
  }

  /**
   * Names the topic for this source's late records, in place of {@code PIPELINE-late}, and sends
   * those that are too far ahead there too. Each is written with its original bytes, once for each
   * step that refuses it. The header {@code semel.reason} is {@code late} or {@code future}; {@code
   * semel.step}, {@code semel.topic}, {@code semel.partition}, {@code semel.offset} and {@code
   * semel.event-time} say the rest.
   */
  public EventTime<V> setAsideTo(String topic) {
    return new EventTime<>(
        new EventTimeSpec(
            spec.timeOf(),
            spec.disorderMillis(),
            spec.idleMillis(),
            spec.aheadMillis(),
            Names.checkTopic(topic),
            spec.early1970()));
  }

  /**
   * Takes times from 12 January to 17 February 1970, which are otherwise held to be seconds given
   * in place of milliseconds. A partition whose time has come from earlier in 1970 needs no such
   * word.
   */
  public EventTime<V> allowEarly1970() {
    return new EventTime<>(
        new EventTimeSpec(
            spec.timeOf(),
            spec.disorderMillis(),
            spec.idleMillis(),
            spec.aheadMillis(),
            spec.setAside(),
            true));
  }
}
