package dev.semel.internal.model;

import dev.semel.Origin;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * What entered a segment, in a form that can wait in state or in the dead letters and enter again.
 *
 * @param segment where it entered
 * @param timestamp the record's; of a firing, the time that was due
 * @param eventTime {@link TimeStatus#NO_TIME} if it has none, or its source has yet to find it
 * @param origin null for what no one record made
 * @param call what the idempotency key of its call is made from; empty if it is not for a call
 * @param redriven whether it has been a dead letter
 * @param timeliness null for an ordinary record, and for a dead letter, which is judged anew
 * @param generation that of its stage when it was first read, or {@link #PRESENT}
 */
@SuppressWarnings("ArrayRecordComponent") // No one changes or compares them.
public record PendingRecord(
    String segment,
    byte @Nullable [] key,
    byte @Nullable [] value,
    Header[] headers,
    long timestamp,
    long eventTime,
    int lane,
    @Nullable Origin origin,
    String call,
    boolean redriven,
    @Nullable Timeliness timeliness,
    int generation) {
  /** The generation of all that has not waited in the dead letters through a rescale. */
  public static final int PRESENT = 0;

  /** Returns a record of a topic, with the value and the times that its segment sees. */
  public static PendingRecord of(
      String segment,
      InputBatch batch,
      int index,
      byte @Nullable [] value,
      long timestamp,
      long eventTime,
      int lane) {
    return new PendingRecord(
        segment,
        batch.key(index),
        value,
        batch.headers(index),
        timestamp,
        eventTime,
        lane,
        batch.origin(index),
        "",
        false,
        null,
        PRESENT);
  }

  /** Returns what is set aside where no one record can be, such as a partial aggregate. */
  public static PendingRecord ofPart(
      byte @Nullable [] key, byte[] value, long eventTime, @Nullable Timeliness timeliness) {
    return new PendingRecord(
        "", key, value, new Header[0], -1, eventTime, 0, null, "", false, timeliness, PRESENT);
  }

  public PendingRecord timed(long time, @Nullable Timeliness how) {
    return new PendingRecord(
        segment,
        key,
        value,
        headers,
        timestamp,
        time,
        lane,
        origin,
        call,
        redriven,
        how,
        generation);
  }

  /** Returns it as a dead letter of an earlier stage, whose offset here says nothing of its age. */
  public PendingRecord redrivenEarlier() {
    return new PendingRecord(
        segment,
        key,
        value,
        headers,
        timestamp,
        eventTime,
        lane,
        null,
        call,
        true,
        timeliness,
        PRESENT);
  }

  public PendingRecord ofGeneration(int number) {
    return new PendingRecord(
        segment,
        key,
        value,
        headers,
        timestamp,
        eventTime,
        lane,
        origin,
        call,
        redriven,
        timeliness,
        number);
  }

  /** Returns the number of its generation, given that of the present one. */
  public int generationOr(int present) {
    return generation == PRESENT ? present : generation;
  }

  /** Returns a copy, which user code may change. */
  public byte @Nullable [] valueCopy() {
    return value == null ? null : value.clone();
  }
}
