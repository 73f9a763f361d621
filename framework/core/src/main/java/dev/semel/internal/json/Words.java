package dev.semel.internal.json;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Looks at eight bytes of text at once. The first byte is a word's lowest. */
final class Words {
  private static final long ONES = 0x0101010101010101L;
  private static final long HIGH_BITS = ONES << 7;
  static final long SPACES = ONES * ' ';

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
   * Sets the high bit of the first byte that is a quote, a backslash, a control character or beyond
   * ASCII. It may also set that of later bytes, since a subtraction borrows.
   */
  static long notPlain(long word) {
    long quotes = (word ^ (ONES * '"')) - ONES;
    long backslashes = (word ^ (ONES * '\\')) - ONES;
    return (quotes | backslashes | (word - SPACES) | word) & HIGH_BITS;
  }
}
