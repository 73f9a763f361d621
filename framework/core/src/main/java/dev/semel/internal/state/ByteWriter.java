package dev.semel.internal.state;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Lays out numbers and byte strings in few bytes, in a buffer that it reuses. See {@link
 * ByteReader}.
 */
public final class ByteWriter {
  private static final int FIRST_BYTES = 64;
  private static final int MOST_KEPT_BYTES = 64 << 10;
  private static final int LONGEST_NUMBER_BYTES = 10;

  private byte[] buffer = new byte[FIRST_BYTES];
  private int length;

  public ByteWriter clear() {
    length = 0;
    if (buffer.length > MOST_KEPT_BYTES) {
      buffer = new byte[FIRST_BYTES];
    }
    return this;
  }

  public ByteWriter put(int oneByte) {
    reserve(1);
    buffer[length++] = (byte) oneByte;
    return this;
  }

  public ByteWriter putFlag(boolean flag) {
    return put(flag ? 1 : 0);
  }

  /** Writes seven bits to a byte, the lowest first, with the sign in the lowest bit. */
  public ByteWriter putNumber(long number) {
    reserve(LONGEST_NUMBER_BYTES);
    long rest = (number << 1) ^ (number >> 63);
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      buffer[length++] = (byte) (rest | 0x80);
    }
    buffer[length++] = (byte) rest;
    return this;
  }

  /** Writes a string behind its length, which is -1 for null. */
  public ByteWriter putBytes(byte @Nullable [] bytes) {
    return bytes == null ? putNumber(-1) : putNumber(bytes.length).putRaw(bytes);
  }

  public ByteWriter putRaw(byte[] bytes) {
    return putRaw(bytes, 0, bytes.length);
  }

  public ByteWriter putRaw(byte[] bytes, int from, int toExclusive) {
    reserve(toExclusive - from);
    System.arraycopy(bytes, from, buffer, length, toExclusive - from);
    length += toExclusive - from;
    return this;
  }

  private void reserve(int more) {
    if (length + more > buffer.length) {
      buffer = Arrays.copyOf(buffer, Math.max(2 * length, length + more + FIRST_BYTES));
    }
  }

  public int length() {
    return length;
  }

  public boolean matches(byte[] bytes) {
    return Arrays.equals(buffer, 0, length, bytes, 0, bytes.length);
  }

  public byte[] toArray() {
    return Arrays.copyOf(buffer, length);
  }
}
