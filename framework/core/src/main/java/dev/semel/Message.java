package dev.semel;

import dev.semel.internal.model.Rejection;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.record.RecordContext;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** A record as it reaches a step: its value, and all that travels with it. Read-only. */
public final class Message<K, V extends @Nullable Object> {
  private final RecordContext record;
  private final V value;

  Message(RecordContext record, V value) {
    this.record = record;
    this.value = value;
  }

  /** Returns the key, or null if the record has none. */
  @SuppressWarnings("unchecked")
  public @Nullable K key() {
    return (K) record.key();
  }

  /** Returns the value. It is null only for a tombstone, or if an earlier step returned null. */
  public V value() {
    return value;
  }

  /** Returns the headers, read-only. Do not change the arrays in them. */
  public Headers headers() {
    RecordHeaders headers = new RecordHeaders(record.headers());
    headers.setReadOnly();
    return headers;
  }

  /**
   * Returns the timestamp in milliseconds since 1970, or -1 if the record has none. For a record
   * that came with the header {@code semel.original-timestamp} it is that time, and the header is
   * gone.
   */
  public long timestampMillis() {
    return record.timestamp();
  }

  /**
   * Returns the event time in milliseconds since 1970.
   *
   * @throws IllegalStateException if the flow has none
   */
  public long eventTimeMillis() {
    if (record.eventTime() == TimeStatus.NO_TIME) {
      throw new IllegalStateException(
          "The flow has no event time. Read its topic with an EventTime.", Rejection.ofMistake());
    }
    return record.eventTime();
  }

  /**
   * Returns where the record was read, or null for a result of a window, a join, a sort or a timer.
   */
  public @Nullable Origin origin() {
    return record.origin();
  }

  /** Names the origin only, since keys and values may be private. */
  @Override
  public String toString() {
    return origin() == null ? "Message made by a step" : "Message from " + origin();
  }
}
