package dev.semel.bench.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.nexmark.Event.Bid;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Binary rows, laid end to end in an array. An array that a store has seen is never changed. */
public final class Rows {
  public static final byte[] NONE = {};

  private Rows() {}

  public static byte[] concat(byte[] first, byte[] second) {
    byte[] both = Arrays.copyOf(first, first.length + second.length);
    System.arraycopy(second, 0, both, first.length, second.length);
    return both;
  }

  /**
   * Returns the offset of the row that starts with {@code id}, or -1. It tries the newest first.
   */
  static int find(byte[] rows, int rowBytes, long id) {
    ByteBuffer buffer = ByteBuffer.wrap(rows);
    for (int at = rows.length - rowBytes; at >= 0; at -= rowBytes) {
      if (buffer.getLong(at) == id) {
        return at;
      }
    }
    return -1;
  }

  /** Returns a copy with room for so many more bytes, positioned at that room. */
  static ByteBuffer extend(byte[] rows, int bytes) {
    return ByteBuffer.wrap(Arrays.copyOf(rows, rows.length + bytes)).position(rows.length);
  }

  /** Returns the text behind its length, as {@link #readText} expects it. */
  public static byte[] text(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return ByteBuffer.allocate(Integer.BYTES + bytes.length)
        .putInt(bytes.length)
        .put(bytes)
        .array();
  }

  /** The price comes first, so that rows can be ranked unread. */
  public static byte[] of(Bid bid) {
    byte[] extra = text(bid.extra());
    return ByteBuffer.allocate(4 * Long.BYTES + extra.length)
        .putLong(bid.price())
        .putLong(bid.auction())
        .putLong(bid.bidder())
        .putLong(bid.dateTime())
        .put(extra)
        .array();
  }

  public static String readText(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.getInt()];
    buffer.get(bytes);
    return new String(bytes, UTF_8);
  }
}
