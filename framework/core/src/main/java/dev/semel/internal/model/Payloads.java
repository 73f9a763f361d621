package dev.semel.internal.model;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The keys and values of one {@link InputBatch}, as ranges of one array.
 *
 * <p>Where the consumer gives views of a fetch, and they are a good part of it, that array is the
 * fetch's own. The consumer never uses one again. Otherwise they are copied. The benchmark is q2.
 */
final class Payloads {
  private static final int NULL_LENGTH = -1;

  /** How many times their own size the ranges may keep alive. Other batches use the rest. */
  private static final int MAX_SHARING = 32;

  /** Two to a range: where it starts, and its length. */
  private final int[] extents;

  private int size;
  private int bytes;
  private byte[] data = {};

  /** Whether the array is one that was given. */
  private boolean shared = true;

  Payloads(int records) {
    extents = new int[4 * records];
  }

  void add(@Nullable ByteBuffer buffer) {
    int length = buffer == null ? NULL_LENGTH : buffer.remaining();
    if (buffer != null && length > 0) {
      extents[2 * size] = place(buffer, length);
      bytes = Math.addExact(bytes, length);
    }
    extents[2 * size++ + 1] = length;
  }

  @SuppressWarnings("ByteBufferBackingArray") // With its offset.
  private int place(ByteBuffer buffer, int length) {
    if (shared && buffer.hasArray() && (bytes == 0 || buffer.array() == data)) {
      data = buffer.array();
      return buffer.arrayOffset() + buffer.position();
    }
    if (shared || data.length - bytes < length) {
      // Guesses the rest from those so far.
      long expected = (long) (bytes + length) * (extents.length / 2) / (size + 1);
      copyInto(
          new byte
              [Math.toIntExact(
                  Math.min(expected + expected / 8, 4L * (bytes + length) + (256 << 10)))]);
    }
    buffer.get(buffer.position(), data, bytes, length);
    return bytes;
  }

  /** Follows the last {@link #add}. */
  void complete() {
    if (data.length > (long) bytes * (shared ? MAX_SHARING : 2)) {
      compact();
    }
  }

  void compact() {
    if (data.length > bytes) {
      copyInto(new byte[bytes]);
    }
  }

  private void copyInto(byte[] own) {
    int at = 0;
    for (int i = 0; i < size; i++) {
      int length = Math.max(0, extents[2 * i + 1]);
      System.arraycopy(data, extents[2 * i], own, at, length);
      extents[2 * i] = length == 0 ? 0 : at;
      at += length;
    }
    data = own;
    shared = false;
  }

  int bytes() {
    return bytes;
  }

  int length(int index) {
    return Math.max(0, extents[2 * index + 1]);
  }

  byte @Nullable [] copy(int index) {
    return read(index, Arrays::copyOfRange);
  }

  <T> @Nullable T read(int index, InputBatch.InPlace<T> reader) {
    int start = extents[2 * index];
    int length = extents[2 * index + 1];
    return length == NULL_LENGTH ? null : reader.read(data, start, start + length);
  }
}
