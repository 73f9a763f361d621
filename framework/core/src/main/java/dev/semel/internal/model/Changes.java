package dev.semel.internal.model;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes to one task's state, as stored keys and values. A null value deletes its key. */
public final class Changes {
  /** Keys of one state, in unsigned order. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Range(byte[] from, byte[] toExclusive) {
    public boolean overlaps(byte[] otherFrom, byte[] otherEnd) {
      return Arrays.compareUnsigned(from, otherEnd) < 0
          && Arrays.compareUnsigned(otherFrom, toExclusive) < 0;
    }

    public boolean contains(byte[] key) {
      return Arrays.compareUnsigned(key, from) >= 0 && Arrays.compareUnsigned(key, toExclusive) < 0;
    }
  }

  private List<Range> deletedRanges = List.of();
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

  /**
   * Also deletes whatever else the store has in these ranges, which may be more keys than the heap
   * could hold. Neither {@link #size} nor {@link #bytes} counts them.
   */
  public void setDeletedRanges(List<Range> ranges) {
    deletedRanges = ranges;
  }

  public List<Range> deletedRanges() {
    return deletedRanges;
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
