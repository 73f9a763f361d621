package dev.semel.internal.model;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Writes to one task's state, as stored keys and values. A null value deletes its key. */
public final class Changes {
  private byte[][] keys;
  private byte[][] values;
  private int size;
  private long bytes;

  public Changes(int expectedSize) {
    keys = new byte[Math.max(1, expectedSize)][];
    values = new byte[keys.length][];
  }

  public void add(byte[] key, byte @Nullable [] value) {
    if (size == keys.length) {
      keys = Arrays.copyOf(keys, 2 * size);
      values = Arrays.copyOf(values, 2 * size);
    }
    keys[size] = key;
    values[size++] = value;
    bytes += key.length + (value == null ? 0 : value.length);
  }

  public int size() {
    return size;
  }

  /** Returns the length of all keys and values together. */
  public long bytes() {
    return bytes;
  }

  public byte[] key(int index) {
    return keys[index];
  }

  public byte @Nullable [] value(int index) {
    return values[index];
  }
}
