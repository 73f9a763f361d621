package dev.semel.internal.key;

/** A 64-bit FNV-1a hash. The control topic stores it in place of keys, so it cannot change. */
final class Digest {
  static final long EMPTY = 0xCBF29CE484222325L;

  private static final long PRIME = 0x100000001B3L;

  private Digest() {}

  static long add(long digest, int unit) {
    return (digest ^ unit) * PRIME;
  }

  static long of(byte[] bytes) {
    return of(bytes, 0, bytes.length);
  }

  static long of(byte[] bytes, int from, int toExclusive) {
    long digest = EMPTY;
    for (int i = from; i < toExclusive; i++) {
      digest = add(digest, bytes[i] & 0xFF);
    }
    return digest;
  }

  static long of(String text) {
    return of(Texts.losslessBytes(text));
  }

  /** Returns a place in a table whose length is a power of two. */
  static int slot(long digest, int length) {
    return (int) ((digest * 0x9E3779B97F4A7C15L) >>> 32) & (length - 1);
  }
}
