package dev.semel.internal.json.direct;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Looks at eight bytes of text at once. The first byte is a word's lowest. */
public final class Words {
  private static final long ONES = 0x0101010101010101L;
  private static final long HIGH_BITS = ONES << 7;
  private static final int STRIDE = 4 * Long.BYTES;
  private static final long SPACES = ONES * ' ';

  private static final VarHandle VIEW =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Words() {}

  static long get(byte[] bytes, int at) {
    return (long) VIEW.get(bytes, at);
  }

  static void set(byte[] bytes, int at, long word) {
    VIEW.set(bytes, at, word);
  }

  /**
   * Returns the index of the first quote, backslash, control character or byte beyond ASCII, or
   * else {@code end} or more.
   */
  public static int firstNotPlain(byte[] text, int from, int end) {
    int at = from;
    for (int last = Math.min(end, text.length - Long.BYTES + 1); at < last; at += Long.BYTES) {
      long marks = notPlain(get(text, at));
      if (marks != 0) {
        return at + Long.numberOfTrailingZeros(marks) / Byte.SIZE;
      }
      // A text that has come this far is most likely long.
      while (at - from >= STRIDE && at + STRIDE < last && plainStride(text, at + Long.BYTES)) {
        at += STRIDE;
      }
    }
    while (at < end && text[at] >= ' ' && text[at] != '"' && text[at] != '\\') {
      at++;
    }
    return at;
  }

  private static boolean plainStride(byte[] text, int at) {
    return (notPlain(get(text, at))
            | notPlain(get(text, at + 8))
            | notPlain(get(text, at + 16))
            | notPlain(get(text, at + 24)))
        == 0;
  }

  /** Returns how many bytes, from the first on, are below ten. */
  static int leadingDigits(long word) {
    return Long.numberOfTrailingZeros(((word + ONES * (0x80 - 10)) | word) & HIGH_BITS) / Byte.SIZE;
  }

  /**
   * Returns the number whose digits are the first so many bytes, by joining neighbours three times.
   */
  static long numberOf(long word, int digits) {
    long ones = digits == 0 ? 0 : word << ((Long.BYTES - digits) * Byte.SIZE);
    long pairs = (ones * 10 + (ones >>> 8)) & 0x00FF00FF00FF00FFL;
    long fours = (pairs * 100 + (pairs >>> 16)) & 0x0000FFFF0000FFFFL;
    return (fours * 10_000 + (fours >>> 32)) & 0xFFFFFFFFL;
  }

  /**
   * Sets the high bit of the first byte that is a quote, a backslash, a control character or beyond
   * ASCII. It may also set that of later bytes, since a subtraction borrows.
   */
  private static long notPlain(long word) {
    long quotes = (word ^ (ONES * '"')) - ONES;
    long backslashes = (word ^ (ONES * '\\')) - ONES;
    return (quotes | backslashes | (word - SPACES) | word) & HIGH_BITS;
  }
}
