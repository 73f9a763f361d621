package dev.semel.internal.json;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads one document of a {@link FlatRecord}, if it is an object of ASCII strings without escapes,
 * whole numbers of up to 18 digits, booleans and nulls, each of its field's own kind.
 */
final class FlatReader {
  private static final int MAX_DIGITS = 18;

  /** Jackson limits the length of names and strings; below this, none of its limits can bite. */
  private static final int MAX_BYTES = 32 << 10;

  private static final byte[] TRUE = "true".getBytes(US_ASCII);
  private static final byte[] FALSE = "false".getBytes(US_ASCII);
  private static final byte[] NULL = "null".getBytes(US_ASCII);

  private final FlatRecord shape;
  private final byte[] json;
  private final @Nullable Object[] values;
  private int at;

  private FlatReader(FlatRecord shape, byte[] json) {
    this.shape = shape;
    this.json = json;
    this.values = new Object[shape.kinds.length];
  }

  /** Returns null to decline. */
  static @Nullable Object read(FlatRecord shape, byte[] json) {
    FlatReader reader = new FlatReader(shape, json);
    if (json.length > MAX_BYTES || !reader.readObject()) {
      return null;
    }
    try {
      return (Object) shape.constructor.invokeExact(reader.values);
    } catch (Error e) {
      throw e;
    } catch (Throwable e) {
      return null; // Jackson will meet it again, and report it.
    }
  }

  private boolean readObject() {
    if (!skip('{')) {
      return false;
    }
    long seen = 0;
    int expected = 0;
    do {
      int field;
      if (expected < values.length && skipLabel(expected)) {
        field = expected;
      } else {
        skipSpace();
        int name = at;
        if (!skipString()) {
          return false;
        }
        field = fieldNamed(name, at);
        if (!skip(':')) {
          return false;
        }
      }
      skipSpace();
      if (field < 0) {
        if (!skipValue()) {
          return false;
        }
      } else {
        if ((seen & (1L << field)) != 0 || !readValue(field)) {
          return false;
        }
        seen |= 1L << field;
        expected = field + 1;
      }
    } while (skip(','));
    if (!skip('}')) {
      return false;
    }
    skipSpace();
    return at == json.length && (seen & shape.primitives) == shape.primitives;
  }

  private boolean skipLabel(int field) {
    byte[] label = shape.labels[field];
    if (label.length > 2 * Long.BYTES || at + 2 * Long.BYTES > json.length) {
      return skip(label);
    }
    long[] words = shape.labelWords;
    long difference =
        ((Words.get(json, at) ^ words[4 * field]) & words[4 * field + 1])
            | ((Words.get(json, at + Long.BYTES) ^ words[4 * field + 2]) & words[4 * field + 3]);
    at += difference == 0 ? label.length : 0;
    return difference == 0;
  }

  /** Returns the field whose name, in quotes, stands in this range, or -1. */
  private int fieldNamed(int from, int toExclusive) {
    for (int field = 0; field < values.length; field++) {
      byte[] label = shape.labels[field];
      if (Arrays.equals(json, from, toExclusive, label, 0, label.length - 1)) {
        return field;
      }
    }
    return -1;
  }

  private boolean readValue(int field) {
    if (peek() == 'n') {
      return (shape.primitives & (1L << field)) == 0 && skip(NULL);
    }
    int start = at;
    FlatRecord.Kind kind = shape.kinds[field];
    if (kind == FlatRecord.Kind.STRING) {
      if (!skipString()) {
        return false;
      }
      values[field] = ascii(start + 1, at - start - 2);
      return true;
    }
    if (kind == FlatRecord.Kind.BOOLEAN) {
      values[field] = peek() == 't';
      return skip(TRUE) || skip(FALSE);
    }
    long number = readNumber();
    if (kind == FlatRecord.Kind.INT) {
      values[field] = (int) number;
      return at > start && (int) number == number;
    }
    values[field] = number;
    return at > start;
  }

  @SuppressWarnings("deprecation") // Right for ASCII, and small enough to be inlined.
  private String ascii(int from, int length) {
    return new String(json, 0, from, length);
  }

  private boolean skipValue() {
    if (peek() == '"') {
      return skipString();
    }
    int start = at;
    readNumber();
    return at > start || skip(NULL) || skip(TRUE) || skip(FALSE);
  }

  /** Stays where it is unless a whole number follows. A fraction fails at the caller's comma. */
  private long readNumber() {
    boolean negative = peek() == '-';
    int first = negative ? at + 1 : at;
    int end = first;
    long number = 0;
    for (; end < json.length && json[end] >= '0' && json[end] <= '9'; end++) {
      number = 10 * number + (json[end] - '0');
    }
    int digits = end - first;
    if (digits == 1 || (digits > 1 && digits <= MAX_DIGITS && json[first] != '0')) {
      at = end;
    }
    return negative ? -number : number;
  }

  private boolean skipString() {
    if (peek() != '"') {
      return false;
    }
    int i = at + 1;
    for (; i + Long.BYTES <= json.length; i += Long.BYTES) {
      long marks = Words.notPlain(Words.get(json, i));
      if (marks != 0) {
        i += Long.numberOfTrailingZeros(marks) / Byte.SIZE;
        break;
      }
    }
    for (; i < json.length; i++) {
      byte b = json[i];
      if (b == '"') {
        at = i + 1;
        return true;
      }
      if (b < ' ' || b == '\\') { // A byte beyond ASCII is negative.
        return false;
      }
    }
    return false;
  }

  private boolean skip(byte[] text) {
    if (at + text.length > json.length) {
      return false;
    }
    for (int i = 0; i < text.length; i++) {
      if (json[at + i] != text[i]) {
        return false;
      }
    }
    at += text.length;
    return true;
  }

  private boolean skip(char mark) {
    if (peek() != mark) {
      skipSpace();
      if (peek() != mark) {
        return false;
      }
    }
    at++;
    return true;
  }

  private void skipSpace() {
    for (int b = peek(); b == ' ' || b == '\n' || b == '\r' || b == '\t'; b = peek()) {
      at++;
    }
  }

  private int peek() {
    return at < json.length ? json[at] : -1;
  }
}
