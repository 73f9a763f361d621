package dev.semel.internal.shuffle;

import dev.semel.internal.model.Formats;
import dev.semel.internal.model.Rejection;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The value of a shuffle record: the format, the kind, the sender's partition (four bytes) and a
 * time (eight), then what the kind calls for.
 */
final class Envelope {
  static final byte FORMAT = 1;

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
   */
  static final byte WATERMARK = 3;

  private static final int HEADER_BYTES = 2 + Integer.BYTES + Long.BYTES;

  private Envelope() {}

  /** Returns a buffer with the header in it, and room for so many bytes more. */
  static ByteBuffer begin(byte kind, int lane, long time, int moreBytes) {
    return ByteBuffer.allocate(HEADER_BYTES + moreBytes)
        .put(FORMAT)
        .put(kind)
        .putInt(lane)
        .putLong(time);
  }

  /** Returns a buffer at the kind. */
  static ByteBuffer open(byte @Nullable [] value) {
    if (value != null && value.length > 0 && value[0] > FORMAT) {
      throw Formats.unknown("the shuffle's record", value[0]);
    }
    if (value == null
        || value.length < HEADER_BYTES
        || value[0] != FORMAT
        || value[1] < RECORD
        || value[1] > WATERMARK) {
      throw new Rejection("it is not a record that Semel writes to a shuffle")
          .within(Rejection.Scope.NO_POLICY);
    }
    return ByteBuffer.wrap(value).position(1);
  }
}
