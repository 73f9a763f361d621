package dev.semel.internal.store;

/**
 * A Bloom filter of keys' hashes. All bits of a key are in one word, so a lookup touches memory
 * once. Not thread-safe.
 */
final class KeyFilter {
  private static final long MIXER = 0x9E3779B97F4A7C15L;

  /** With so many keys in a word, it takes about one absent key in seven for present. */
  private static final int MAX_KEYS_PER_WORD = 14;

  private final long[] words;
  private long keys;

  KeyFilter(long bytes) {
    this.words = new long[(int) Math.max(1, bytes / Long.BYTES)];
  }

  void add(int hash) {
    if (!mayHave(hash)) {
      words[wordOf(hash)] |= bitsOf(hash);
      keys++;
    }
  }

  boolean mayHave(int hash) {
    long bits = bitsOf(hash);
    return (words[wordOf(hash)] & bits) == bits;
  }

  boolean full() {
    return keys > (long) MAX_KEYS_PER_WORD * words.length;
  }

  long bytes() {
    return (long) Long.BYTES * words.length;
  }

  private int wordOf(int hash) {
    return (int) ((Integer.toUnsignedLong(hash) * words.length) >>> Integer.SIZE);
  }

  /** A shift uses only the low six bits of its distance. */
  private static long bitsOf(int hash) {
    long mixed = hash * MIXER;
    return (1L << (mixed >>> 58))
        | (1L << (mixed >>> 52))
        | (1L << (mixed >>> 46))
        | (1L << (mixed >>> 40));
  }
}
