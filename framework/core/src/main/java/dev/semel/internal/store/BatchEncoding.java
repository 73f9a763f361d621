package dev.semel.internal.store;

import dev.semel.internal.model.Changes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Lays changes out as a serialized RocksDB write batch, so that an epoch crosses JNI in one call
 * and not one per key. The layout is that of RocksDB's write-ahead log (db/write_batch.cc), which
 * it keeps readable across releases.
 */
final class BatchEncoding {
  private static final int HEADER_BYTES = Long.BYTES + Integer.BYTES;
  private static final int MAX_ENTRY_FRAMING_BYTES = 1 + 2 * 5;
  private static final byte DELETE = 0;
  private static final byte PUT = 1;

  private BatchEncoding() {}

  static byte[] encode(Changes changes, Checkpoint reached) {
    byte[] checkpoint = reached.encode();
    int count = changes.size() + 1;
    long bound =
        HEADER_BYTES
            + changes.bytes()
            + Checkpoint.KEY.length
            + checkpoint.length
            + (long) MAX_ENTRY_FRAMING_BYTES * count;
    ByteBuffer batch = ByteBuffer.allocate(Math.toIntExact(bound)).order(ByteOrder.LITTLE_ENDIAN);
    batch.putLong(0).putInt(count); // RocksDB fills in the sequence number.
    putEntry(batch, Checkpoint.KEY, checkpoint);
    for (int i = 0; i < changes.size(); i++) {
      putEntry(batch, changes.key(i), changes.value(i));
    }
    return Arrays.copyOf(batch.array(), batch.position());
  }

  private static void putEntry(ByteBuffer batch, byte[] key, byte @Nullable [] value) {
    batch.put(value == null ? DELETE : PUT);
    putSized(batch, key);
    if (value != null) {
      putSized(batch, value);
    }
  }

  private static void putSized(ByteBuffer batch, byte[] bytes) {
    int length = bytes.length;
    for (; length >= 0x80; length >>>= 7) {
      batch.put((byte) (length | 0x80));
    }
    batch.put((byte) length).put(bytes);
  }
}
