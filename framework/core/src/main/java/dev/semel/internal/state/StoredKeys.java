package dev.semel.internal.state;

import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.move.Entry;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Makes and reads {@link StoredKey}s off the path of records. */
public final class StoredKeys {
  private StoredKeys() {}

  /** Returns what all entries of one record key start with. */
  public static byte[] prefixOf(int stateId, byte[] recordKey) {
    return new StoredKey().of(stateId, recordKey).toArray();
  }

  public static byte[] of(int stateId, Entry entry) {
    return new StoredKey().of(stateId, entry.key()).append(entry.subkey()).toArray();
  }

  public static Entry entryOf(byte[] stored, byte[] value) {
    return new Entry(
        recordKeyOf(stored),
        Arrays.copyOfRange(stored, prefixLength(stored), stored.length),
        value);
  }

  public static byte[] endOf(byte[] prefix) {
    return StoredKey.endOf(prefix);
  }

  /** Returns the length of a stored key without its subkey. */
  public static int prefixLength(byte[] stored) {
    int at = 2;
    while (stored[at] != 0 || stored[at + 1] != 1) {
      at += stored[at] == 0 ? 2 : 1;
    }
    return at + 2;
  }

  public static byte[] recordKeyOf(byte[] stored) {
    int end = prefixLength(stored) - 2;
    ByteBuffer key = ByteBuffer.allocate(end);
    for (int at = 2; at < end; at += stored[at] == 0 ? 2 : 1) {
      key.put(stored[at]);
    }
    return PackedBytes.rest(key.flip());
  }
}
