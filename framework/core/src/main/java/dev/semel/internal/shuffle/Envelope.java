package dev.semel.internal.shuffle;

import dev.semel.internal.model.Formats;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.model.Timeliness;
import dev.semel.internal.record.RecordContext;
import java.nio.ByteBuffer;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * The value of a shuffle record: the format, the kind, the sender's partition (four bytes) and a
 * time (eight), then what the kind calls for. A record with a {@link Timeliness} has that after the
 * time, and format 2. Format 3 is a {@link Pack} of such records.
 */
final class Envelope {
  private static final byte PLAIN = 1;
  private static final byte WITH_TIMELINESS = 2;

  /** The record's timestamp, then its value. The time is its event time. */
  static final byte RECORD = 0;

  /** As a record, with no value. */
  static final byte TOMBSTONE = 1;

  /**
   * The id of a state (two bytes), then any number of partial aggregates. Each is the time of its
   * latest record, and its key, the key's headers and its accumulator in {@code PackedBytes}. That
   * of a session has the time of its first record before it.
   */
  static final byte PARTIAL = 2;

  /**
   * Whether it is closed, how many tasks the sending stage has (four bytes), and that stage's name.
   * The sender's tenure is in a header, which version 1 neither writes nor reads.
   */
  static final byte WATERMARK = 3;

  /** What a step of a table has laid out; see {@link MessageSender}. */
  static final byte MESSAGE = 4;

  /** A change to a database's table; see {@link OutboxRows}. */
  static final byte ROW = 5;

  /** Added to the kind of a record or a tombstone that comes of a dead letter. */
  static final byte REDRIVEN = 8;

  /** Stands for that of a watermark without the header. */
  static final long NO_TENURE = 0;

  private static final String TENURE = "semel.tenure";
  static final int HEADER_BYTES = 2 + Integer.BYTES + Long.BYTES;

  private Envelope() {}

  /** Returns a buffer with the header in it, and room for so many bytes more. */
  static ByteBuffer begin(byte kind, int lane, long time, int moreBytes) {
    return ByteBuffer.allocate(HEADER_BYTES + moreBytes)
        .put(PLAIN)
        .put(kind)
        .putInt(lane)
        .putLong(time);
  }

  /** As the other, for a record. */
  static ByteBuffer begin(byte kind, int lane, RecordContext record, int moreBytes) {
    Timeliness timeliness = record.timeliness();
    if (timeliness == null) {
      return begin(kind, lane, record.eventTime(), moreBytes);
    }
    byte[] more = timeliness.encode();
    return begin(kind, lane, record.eventTime(), more.length + moreBytes)
        .put(0, WITH_TIMELINESS)
        .put(more);
  }

  /** Reads what follows a record's time, if there is any. */
  static @Nullable Timeliness timeliness(ByteBuffer envelope) {
    byte format = envelope.get(envelope.position() - HEADER_BYTES);
    return format == WITH_TIMELINESS ? Timeliness.decode(envelope) : null;
  }

  /** Returns whether a value has the format of one. */
  static boolean begins(@Nullable ByteBuffer value) {
    byte format = formatOf(value);
    return format == PLAIN || format == WITH_TIMELINESS;
  }

  private static byte formatOf(@Nullable ByteBuffer value) {
    return value != null && value.hasRemaining() ? value.get(value.position()) : 0;
  }

  /** Returns the value, moved on to the kind. */
  static ByteBuffer open(@Nullable ByteBuffer value) {
    if (formatOf(value) > Pack.FORMAT) {
      throw Formats.unknown("the shuffle's record", formatOf(value));
    }
    if (value == null
        || !begins(value)
        || value.remaining() < HEADER_BYTES
        || !isKind(value.get(value.position() + 1))) {
      throw foreign();
    }
    return value.position(value.position() + 1);
  }

  private static boolean isKind(byte kind) {
    return (kind >= RECORD && kind <= ROW) || isRecord(kind);
  }

  static boolean isRecord(byte kind) {
    return (kind & ~(REDRIVEN | TOMBSTONE)) == RECORD;
  }

  static Rejection foreign() {
    return new Rejection("it is not a record that Semel writes to a shuffle")
        .within(Rejection.Scope.NO_POLICY);
  }

  /** Returns the headers of a watermark. */
  static Header[] marking(long tenure) {
    return new Header[] {
      new RecordHeader(TENURE, ByteBuffer.allocate(Long.BYTES).putLong(tenure).array())
    };
  }

  static long tenureIn(Header[] headers) {
    for (Header header : headers) {
      if (header.key().equals(TENURE)) {
        return ByteBuffer.wrap(header.value()).getLong();
      }
    }
    return NO_TENURE;
  }
}
