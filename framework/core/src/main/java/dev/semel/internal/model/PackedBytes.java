package dev.semel.internal.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * Byte strings and headers in a buffer, each string behind a four-byte length, -1 for null. Stored
 * state values use this layout for their headers, so it cannot change.
 */
public final class PackedBytes {
  private static final Header[] NO_HEADERS = {};

  private PackedBytes() {}

  public static int size(byte @Nullable [] bytes) {
    return Integer.BYTES + (bytes == null ? 0 : bytes.length);
  }

  public static int size(Header[] headers) {
    int size = Integer.BYTES;
    for (Header header : headers) {
      size += size(header.key().getBytes(UTF_8)) + size(header.value());
    }
    return size;
  }

  public static void put(ByteBuffer buffer, byte @Nullable [] bytes) {
    if (bytes == null) {
      buffer.putInt(-1);
    } else {
      buffer.putInt(bytes.length).put(bytes);
    }
  }

  public static void put(ByteBuffer buffer, Header[] headers) {
    buffer.putInt(headers.length);
    for (Header header : headers) {
      put(buffer, header.key().getBytes(UTF_8));
      put(buffer, header.value());
    }
  }

  public static String getText(ByteBuffer buffer) {
    checkHolds(buffer, buffer.duplicate().getInt());
    return new String(Objects.requireNonNull(getBytes(buffer)), UTF_8);
  }

  public static byte @Nullable [] getBytes(ByteBuffer buffer) {
    int length = buffer.getInt();
    if (length < 0) {
      return null;
    }
    checkHolds(buffer, length);
    byte[] bytes = new byte[length];
    buffer.get(bytes);
    return bytes;
  }

  /** Takes all that remains, which has no length before it. */
  public static byte[] rest(ByteBuffer buffer) {
    byte[] rest = new byte[buffer.remaining()];
    buffer.get(rest);
    return rest;
  }

  public static Header[] getHeaders(ByteBuffer buffer) {
    int count = buffer.getInt();
    if (count == 0) {
      return NO_HEADERS;
    }
    checkHolds(buffer, count);
    Header[] headers = new Header[count];
    for (int i = 0; i < count; i++) {
      String name = getText(buffer);
      headers[i] = new RecordHeader(name, getBytes(buffer));
    }
    return headers;
  }

  /** A damaged length must not fill the heap. */
  private static void checkHolds(ByteBuffer buffer, int length) {
    if (length < 0 || length > buffer.remaining()) {
      throw new BufferUnderflowException();
    }
  }
}
