package dev.semel.internal.state;

import static java.util.Objects.requireNonNull;

import java.nio.BufferUnderflowException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads what a {@link ByteWriter} has laid out. */
public final class ByteReader {
  private final byte[] bytes;
  private final int end;
  private int position;

  public ByteReader(byte[] bytes) {
    this(bytes, 0, bytes.length);
  }

  public ByteReader(byte[] bytes, int from, int toExclusive) {
    this.bytes = bytes;
    this.position = from;
    this.end = toExclusive;
  }

  public boolean hasMore() {
    return position < end;
  }

  public int position() {
    return position;
  }

  public byte get() {
    return bytes[skip(1)];
  }

  public boolean getFlag() {
    return get() != 0;
  }

  public long getNumber() {
    long number = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = get();
      number |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return (number >>> 1) ^ -(number & 1);
      }
    }
  }

  public int getInt() {
    return Math.toIntExact(getNumber());
  }

  public byte @Nullable [] getBytes() {
    int length = getInt();
    return length < 0 ? null : Arrays.copyOfRange(bytes, skip(length), position);
  }

  /** As {@link #getBytes}, for a string that is never null. */
  public byte[] requireBytes() {
    return requireNonNull(getBytes());
  }

  /** Passes over so many bytes, and returns where they begin. */
  public int skip(int length) {
    if (length < 0 || length > end - position) {
      throw new BufferUnderflowException();
    }
    position += length;
    return position - length;
  }
}
