package dev.semel.internal.state;

import dev.semel.internal.model.Hashing;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Builds stored keys in a buffer that it reuses, so that a cache hit allocates nothing.
 *
 * <p>A stored key is the state id (two bytes, big-endian), the record's key with each 00 written as
 * 00 FF, the terminator 00 01, then a subkey. This keeps the order of record keys, and no record
 * key's entries are a prefix of another's. The layout has no version and can never change, since a
 * changed key would escape compaction.
 */
final class StoredKey {
  private static final VarHandle INDEXES =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private byte[] buffer = new byte[64];
  private int length;

  /** Starts over, with an empty subkey. */
  StoredKey of(int stateId, byte[] recordKey) {
    return of(stateId, recordKey, 0, recordKey.length);
  }

  /** Likewise, for a record's key that is a range of an array. */
  StoredKey of(int stateId, byte[] bytes, int from, int toExclusive) {
    length = 0;
    reserve(2 * (toExclusive - from) + 4);
    byte[] out = buffer;
    int at = 0;
    out[at++] = (byte) (stateId >>> 8);
    out[at++] = (byte) stateId;
    for (int i = from; i < toExclusive; i++) {
      byte b = bytes[i];
      out[at++] = b;
      if (b == 0) {
        out[at++] = (byte) 0xFF;
      }
    }
    out[at++] = 0;
    out[at++] = 1;
    length = at;
    return this;
  }

  /** Starts over with a whole stored key. */
  StoredKey of(byte[] storedKey) {
    length = 0;
    return append(storedKey);
  }

  StoredKey append(byte[] subkey) {
    reserve(subkey.length);
    System.arraycopy(subkey, 0, buffer, length, subkey.length);
    length += subkey.length;
    return this;
  }

  StoredKey append(long index) {
    reserve(Long.BYTES);
    INDEXES.set(buffer, length, index);
    length += Long.BYTES;
    return this;
  }

  /** Returns the least key above all that extend {@code prefix}, a key with an empty subkey. */
  static byte[] endOf(byte[] prefix) {
    byte[] end = prefix.clone();
    end[end.length - 1]++;
    return end;
  }

  private void reserve(int more) {
    if (length + more > buffer.length) {
      buffer = Arrays.copyOf(buffer, 2 * (length + more));
    }
  }

  int hash() {
    return Hashing.of(buffer, 0, length);
  }

  boolean matches(byte[] key) {
    return Arrays.equals(buffer, 0, length, key, 0, key.length);
  }

  byte[] toArray() {
    return Arrays.copyOf(buffer, length);
  }
}
