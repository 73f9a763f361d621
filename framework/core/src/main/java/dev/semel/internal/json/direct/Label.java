package dev.semel.internal.json.direct;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;

/** A short, fixed piece of ASCII, which is compared and written eight bytes at a time. */
final class Label {
  static final Label TRUE = new Label("true");
  static final Label FALSE = new Label("false");
  static final Label NULL = new Label("null");

  final int length;
  private final byte[] bytes;

  /** Its first two words, and which of their bytes count. */
  private final long first;

  private final long firstMask;
  private final long second;
  private final long secondMask;

  Label(String text) {
    length = text.length();
    bytes = Arrays.copyOf(text.getBytes(US_ASCII), Math.max(length, 2 * Long.BYTES));
    first = Words.get(bytes, 0);
    second = Words.get(bytes, Long.BYTES);
    firstMask = maskOf(length);
    secondMask = maskOf(length - Long.BYTES);
  }

  private static long maskOf(int bytes) {
    return bytes >= Long.BYTES ? -1 : (1L << (Math.max(0, bytes) * Byte.SIZE)) - 1;
  }

  /** The array must have room for it there. */
  boolean standsAt(byte[] json, int at) {
    return (length > 2 * Long.BYTES || at + 2 * Long.BYTES > json.length)
        ? Arrays.equals(json, at, at + length, bytes, 0, length)
        : (((Words.get(json, at) ^ first) & firstMask)
                | ((Words.get(json, at + Long.BYTES) ^ second) & secondMask))
            == 0;
  }

  /** Returns the index after it. It may spoil 16 bytes from where it starts. */
  int writeTo(byte[] out, int at) {
    if (length > 2 * Long.BYTES) {
      System.arraycopy(bytes, 0, out, at, length);
    } else {
      Words.set(out, at, first);
      Words.set(out, at + Long.BYTES, second);
    }
    return at + length;
  }
}
