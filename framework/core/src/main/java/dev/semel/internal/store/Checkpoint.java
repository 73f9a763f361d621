package dev.semel.internal.store;

import java.nio.ByteBuffer;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * How much of which changelog a store holds. It is written in the same batch as the changes.
 *
 * @param changelogId the topic id of the changelog
 * @param nextOffset the first changelog offset that the store lacks
 * @param caughtUpMillis when the store was last level with its changelog, or began to be built. A
 *     tombstone that it lacks was written, and so first cleaned, after this
 */
public record Checkpoint(Uuid changelogId, long nextOffset, long caughtUpMillis) {
  /** Lies under state id 0, which no state gets. */
  static final byte[] KEY = {0, 0};

  private static final byte FORMAT = 1;
  private static final int BYTES = 1 + 4 * Long.BYTES;

  /**
   * Throws unless a batch from {@code fromOffset} to {@code reached} follows on from {@code now}.
   */
  public static void checkContinues(@Nullable Checkpoint now, long fromOffset, Checkpoint reached) {
    long end = now == null ? 0 : now.nextOffset;
    if (fromOffset != end || reached.nextOffset < end) {
      throw new IllegalStateException(
          "A store ends at changelog offset %d, and was given offsets %d to %d."
              .formatted(end, fromOffset, reached.nextOffset));
    }
  }

  byte[] encode() {
    return ByteBuffer.allocate(BYTES)
        .put(FORMAT)
        .putLong(changelogId.getMostSignificantBits())
        .putLong(changelogId.getLeastSignificantBits())
        .putLong(nextOffset)
        .putLong(caughtUpMillis)
        .array();
  }

  /** Returns null for a format that this version does not know. */
  static @Nullable Checkpoint decode(byte[] bytes) {
    if (bytes.length != BYTES || bytes[0] != FORMAT) {
      return null;
    }
    ByteBuffer buffer = ByteBuffer.wrap(bytes, 1, BYTES - 1);
    return new Checkpoint(
        new Uuid(buffer.getLong(), buffer.getLong()), buffer.getLong(), buffer.getLong());
  }
}
