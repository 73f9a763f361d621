package dev.semel.internal.json.flat;

/**
 * A place in a range of JSON text. It knows only the plainest form of each token; a method that
 * meets another leaves the place as it was.
 */
final class Scanner {
  private static final int MAX_DIGITS = 18;
  private static final long ZEROS = 0x3030303030303030L;
  private static final long[] POWERS = {
    1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000
  };

  private final byte[] json;
  private final int end;
  private int at;

  Scanner(byte[] json, int from, int toExclusive) {
    this.json = json;
    this.at = from;
    this.end = toExclusive;
  }

  int at() {
    return at;
  }

  void backTo(int earlier) {
    at = earlier;
  }

  boolean ended() {
    skipSpace();
    return at == end;
  }

  int peek() {
    return at < end ? json[at] : -1;
  }

  void skipSpace() {
    for (int b = peek();
        b <= ' ' && (b == ' ' || b == '\n' || b == '\r' || b == '\t');
        b = peek()) {
      at++;
    }
  }

  /** Passes space too. */
  boolean skip(char mark) {
    skipSpace();
    if (peek() != mark) {
      return false;
    }
    at++;
    return true;
  }

  boolean skip(Label text) {
    if (at + text.length > end || !text.standsAt(json, at)) {
      return false;
    }
    at += text.length;
    return true;
  }

  /** Passes a string of ASCII without escapes. */
  boolean skipString() {
    if (peek() != '"') {
      return false;
    }
    int stop = Words.firstNotPlain(json, at + 1, end);
    if (stop >= end || json[stop] != '"') {
      return false;
    }
    at = stop + 1;
    return true;
  }

  /** Passes a whole number of up to 18 digits, and returns it. */
  long readWhole() {
    boolean negative = peek() == '-';
    int first = negative ? at + 1 : at;
    int next = first;
    long number = 0;
    int taken = Long.BYTES;
    while (taken == Long.BYTES && next + Long.BYTES <= end) {
      long digits = Words.get(json, next) ^ ZEROS;
      taken = Words.leadingDigits(digits);
      number = number * POWERS[taken] + Words.numberOf(digits, taken);
      next += taken;
    }
    for (; taken == Long.BYTES && next < end && isDigit(json[next]); next++) {
      number = 10 * number + (json[next] - '0');
    }
    int length = next - first;
    if (length == 1 || (length > 1 && length <= MAX_DIGITS && json[first] != '0')) {
      at = next;
    }
    return negative ? -number : number;
  }

  /** Passes a whole number, with up to 18 digits more after a point. */
  boolean skipNumber() {
    int start = at;
    readWhole();
    if (at > start && peek() == '.') {
      int next = at + 1;
      while (next < end && isDigit(json[next])) {
        next++;
      }
      at = next > at + 1 && next <= at + 1 + MAX_DIGITS ? next : start;
    }
    return at > start;
  }

  private static boolean isDigit(byte b) {
    return b >= '0' && b <= '9';
  }

  @SuppressWarnings("deprecation") // Right for ASCII, and small enough to be inlined.
  String ascii(int from, int toExclusive) {
    return new String(json, 0, from, toExclusive - from);
  }

  /** Returns whether the text from an earlier place up to this one is so. */
  boolean passed(int from, Label text) {
    return at - from == text.length && text.standsAt(json, from);
  }
}
