package dev.semel.chaos.history;

/** A key's state: how many records it has had since its last deletion, and a hash of their ids. */
public record Chain(long count, long hash) {
  static final Chain EMPTY = new Chain(0, 0);

  /** The hash depends on the order too. */
  Chain then(long id) {
    return new Chain(count + 1, Long.rotateLeft((hash + id + 1) * 0x9E3779B97F4A7C15L, 29));
  }

  /** Reads {@link #text}, and ignores spaces after it. */
  static Chain parse(String text) {
    String[] words = text.strip().split(" ", 2);
    return new Chain(Long.parseLong(words[0]), Long.parseLong(words[1]));
  }

  String text() {
    return count + " " + hash;
  }
}
