package dev.semel.internal.json.direct;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * A place in a range of JSON text. It knows only the plainest forms of each token; a method for a
 * token that meets another leaves the place as it was.
 */
final class Scanner {
  private static final int MAX_DIGITS = 19;

  /** With no exponent, so short a fraction is too large to become zero, even as a float. */
  private static final int MAX_FRACTION_DIGITS = 40;

  private static final int MAX_EXPONENT_DIGITS = 3;

  /** Far below the length at which Jackson refuses a name. */
  private static final int MAX_NAME_BYTES = 10_000;

  private static final String ESCAPES = "\"\\/btnfr";
  private static final String ESCAPED = "\"\\/\b\t\n\f\r";
  private static final long ZEROS = 0x3030303030303030L;
  private static final long[] POWERS = {
    1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000
  };

  private final byte[] json;
  private final int end;
  private int at;
  private int depth;

  Scanner(byte[] json, int from, int toExclusive) {
    this.json = json;
    this.at = from;
    this.end = toExclusive;
  }

  int at() {
    return at;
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

  /** Passes the opening bracket of an object or an array. */
  boolean open(char bracket) {
    return skip(bracket) && deeper();
  }

  /** Notes that an opening bracket was passed, and returns whether that is within the limit. */
  boolean deeper() {
    return ++depth <= DirectJson.MAX_DEPTH;
  }

  boolean close(char bracket) {
    if (!skip(bracket)) {
      return false;
    }
    depth--;
    return true;
  }

  @Nullable String readString() {
    if (peek() != '"') {
      return null;
    }
    int from = at + 1;
    int stop = Words.firstNotPlain(json, from, end);
    if (stop < end && json[stop] == '"') {
      at = stop + 1;
      return ascii(from, stop);
    }
    return readEncoded(from, stop);
  }

  /** Declines what is not UTF-8, and with it the character that stands in for that. */
  private @Nullable String readEncoded(int from, int firstNotPlain) {
    boolean escapes = false;
    int stop = firstNotPlain;
    while (stop < end && json[stop] != '"') {
      if (json[stop] >= 0 && json[stop] < ' ') {
        return null;
      }
      escapes |= json[stop] == '\\';
      stop = Words.firstNotPlain(json, stop + (json[stop] == '\\' ? 2 : 1), end);
    }
    if (stop >= end) {
      return null;
    }
    String raw = new String(json, from, stop - from, UTF_8);
    String text = raw.indexOf('\uFFFD') >= 0 ? null : escapes ? unescape(raw) : raw;
    if (text != null) {
      at = stop + 1;
    }
    return text;
  }

  private static @Nullable String unescape(String raw) {
    StringBuilder text = new StringBuilder(raw.length());
    int done = 0;
    for (int slash = raw.indexOf('\\'); slash >= 0; slash = raw.indexOf('\\', done)) {
      text.append(raw, done, slash);
      char kind = raw.charAt(slash + 1);
      done = slash + (kind == 'u' ? 6 : 2);
      int known = ESCAPES.indexOf(kind);
      if (known < 0 && kind != 'u') {
        return null;
      }
      // It throws unless four digits follow.
      text.append(
          known >= 0
              ? ESCAPED.charAt(known)
              : (char) HexFormat.fromHexDigits(raw, slash + 2, done));
    }
    return text.append(raw, done, raw.length()).toString();
  }

  /** Passes a member's name and colon, and the space around them. */
  @Nullable String readName() {
    skipSpace();
    int start = at;
    String name = readString();
    if (name == null || at - start > MAX_NAME_BYTES || !skip(':')) {
      return null;
    }
    skipSpace();
    return name;
  }

  /** Passes any value. If it declines, the place is somewhere within that. */
  boolean skipValue() {
    int first = peek();
    if (first != '{' && first != '[') {
      return readString() != null
          || skipNumber()
          || skip(Label.NULL)
          || skip(Label.TRUE)
          || skip(Label.FALSE);
    }
    char closing = first == '{' ? '}' : ']';
    if (!open((char) first)) {
      return false;
    }
    for (boolean more = false; !close(closing); more = true) {
      if ((more && !skip(',')) || (first == '{' && readName() == null)) {
        return false;
      }
      skipSpace();
      if (!skipValue()) {
        return false;
      }
    }
    return true;
  }

  /** Passes exactly so many digits and returns their number, or returns -1. */
  int readDigits(int count) {
    int number = 0;
    for (int i = at; i < at + count; i++) {
      if (i >= end || !isDigit(json[i])) {
        return -1;
      }
      number = 10 * number + (json[i] - '0');
    }
    at += count;
    return number;
  }

  /** Passes this character, with no space before it. */
  boolean take(char mark) {
    if (peek() != mark) {
      return false;
    }
    at++;
    return true;
  }

  /** Passes a whole number that a long holds, but for the least, and returns it. */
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
    if (length == 1 || (length > 1 && length <= MAX_DIGITS && number > 0 && json[first] != '0')) {
      at = next;
    }
    return negative ? -number : number;
  }

  /** Passes a whole number, and any fraction and exponent of a modest length. */
  boolean skipNumber() {
    int start = at;
    readWhole();
    boolean sound = at > start && (!take('.') || skipDigits(MAX_FRACTION_DIGITS));
    if (sound && (take('e') || take('E'))) {
      at += peek() == '-' || peek() == '+' ? 1 : 0;
      sound = skipDigits(MAX_EXPONENT_DIGITS);
    }
    at = sound ? at : start;
    return sound;
  }

  private boolean skipDigits(int most) {
    int start = at;
    while (at < end && isDigit(json[at])) {
      at++;
    }
    return at > start && at - start <= most;
  }

  private static boolean isDigit(byte b) {
    return b >= '0' && b <= '9';
  }

  @SuppressWarnings("deprecation") // Right for ASCII, and small enough to be inlined.
  String ascii(int from, int toExclusive) {
    return new String(json, 0, from, toExclusive - from);
  }
}
