package dev.semel.internal.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What later steps must know of a record whose event time is not an ordinary one. It goes with the
 * record through shuffles and waits, so that lateness depends on the log and not on when a step
 * gets the record. Ordinary records have none.
 *
 * @param watermark that of its source partition, if the record was behind it
 * @param undated whether it is a tombstone, which has no field to take a time from
 * @param lateTopic where it goes if a step refuses it; null for the pipeline's own topic for that
 */
public record Timeliness(long watermark, boolean undated, @Nullable String lateTopic) {
  /** The watermark of an input that is closed. It is past the end of any window. */
  public static final long CLOSED = 1L << 60;

  /** Returns that of a record with this event time, read at this watermark, or null if on time. */
  public static @Nullable Timeliness of(long time, long watermark, @Nullable String lateTopic) {
    return time < watermark ? new Timeliness(watermark, false, lateTopic) : null;
  }

  /** Returns whichever has the later watermark. */
  public static @Nullable Timeliness later(@Nullable Timeliness one, @Nullable Timeliness other) {
    return one == null || (other != null && other.watermark > one.watermark) ? other : one;
  }

  /**
   * Returns the stored form: the watermark, a byte for undated, and the topic behind its length.
   */
  public byte[] encode() {
    byte[] topic = lateTopic == null ? null : lateTopic.getBytes(UTF_8);
    ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES + 1 + PackedBytes.size(topic));
    PackedBytes.put(bytes.putLong(watermark).put((byte) (undated ? 1 : 0)), topic);
    return bytes.array();
  }

  public static Timeliness decode(ByteBuffer bytes) {
    long watermark = bytes.getLong();
    boolean undated = bytes.get() != 0;
    byte[] topic = PackedBytes.getBytes(bytes);
    return new Timeliness(watermark, undated, topic == null ? null : new String(topic, UTF_8));
  }
}
