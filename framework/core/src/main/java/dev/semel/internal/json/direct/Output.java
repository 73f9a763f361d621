package dev.semel.internal.json.direct;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The document that one thread is writing. A method that returns false has met a limit of {@link
 * DirectJson}. After any other, there is room for a few marks and one number or time.
 */
final class Output {
  private static final int FIRST_BYTES = 4 << 10;
  private static final int KEPT_BYTES = 64 << 10;

  /** For what is written between two checks of room, and what a label may spoil. */
  private static final int SLACK_BYTES = 256;

  /** From here on, the JDK's copying is worth a second look at the text. */
  private static final int LONG_TEXT = 24;

  private static final int MAX_BYTES_PER_CHAR = 6;
  private static final String ESCAPED = "\"\\\b\t\n\f\r";
  private static final String ESCAPES = "\"\\btnfr";
  private static final String HEX = "0123456789ABCDEF";
  private static final ThreadLocal<Output> OF_THREAD = ThreadLocal.withInitial(Output::new);

  private byte[] bytes = new byte[FIRST_BYTES];
  private int at;
  private int depth;
  private boolean busy;

  private Output() {}

  static Output borrow() {
    Output own = OF_THREAD.get();
    Output free = own.busy ? new Output() : own; // An accessor may write JSON itself.
    free.busy = true;
    return free;
  }

  void release() {
    if (bytes.length > KEPT_BYTES) {
      bytes = new byte[FIRST_BYTES];
    }
    at = 0;
    depth = 0;
    busy = false;
  }

  byte[] toArray() {
    return Arrays.copyOf(bytes, at);
  }

  private boolean reserve(long more) {
    return at + more + SLACK_BYTES <= bytes.length || grow(at + more + SLACK_BYTES);
  }

  private boolean grow(long least) {
    if (least > DirectJson.MAX_BYTES) {
      return false;
    }
    bytes = Arrays.copyOf(bytes, (int) Math.max(least, 2L * bytes.length));
    return true;
  }

  /**
   * Begins an object or an array, each of whose members then starts with a comma. Returns where it
   * begins, or -1.
   */
  int open() {
    return ++depth <= DirectJson.MAX_DEPTH ? at : -1;
  }

  /** Ends it, and makes its first comma the opening bracket. */
  boolean close(int start, char opening, char closing) {
    depth--;
    bytes[start] = (byte) opening;
    at = Math.max(at, start + 1);
    put(closing);
    return reserve(0);
  }

  boolean comma() {
    put(',');
    return reserve(0);
  }

  void put(char mark) {
    bytes[at++] = (byte) mark;
  }

  boolean put(Label label) {
    if (!reserve(label.length)) {
      return false;
    }
    at = label.writeTo(bytes, at);
    return true;
  }

  void putWhole(long number) {
    at = NumberOutput.outputLong(number, bytes, at);
  }

  /** Writes a number that is not negative, with zeros before it. */
  void putDigits(int number, int digits) {
    int rest = number;
    for (int i = at + digits - 1; i >= at; i--) {
      bytes[i] = (byte) ('0' + rest % 10);
      rest /= 10;
    }
    at += digits;
  }

  boolean putValue(Codec codec, @Nullable Object value) throws Throwable {
    return value == null
        ? put(Label.NULL)
        : codec == Scalar.STRING ? putString((String) value) : codec.write(value, this);
  }

  boolean putString(String text) {
    put('"');
    if (!putText(text)) {
      return false;
    }
    put('"');
    return true;
  }

  /** Writes what stands between a string's quotes. */
  @SuppressWarnings("deprecation") // They take each character for a byte, which is then checked.
  boolean putText(String text) {
    int length = text.length();
    if (!reserve(length)) {
      return false;
    }
    byte[] out = bytes;
    int start = at;
    boolean narrow;
    if (length >= LONG_TEXT) {
      text.getBytes(0, length, out, start);
      narrow = text.equals(new String(out, 0, start, length));
    } else {
      int bits = 0;
      for (int i = 0; i < length; i++) {
        char c = text.charAt(i);
        bits |= c;
        out[start + i] = (byte) c;
      }
      narrow = bits <= 0xFF;
    }
    if (narrow && Words.firstNotPlain(out, start, start + length) >= start + length) {
      at += length;
      return true;
    }
    return putEncoded(text);
  }

  /** Jackson escapes each half of a surrogate pair, and keys depend on that. */
  private boolean putEncoded(String text) {
    if (!reserve((long) MAX_BYTES_PER_CHAR * text.length())) {
      return false;
    }
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || c == '"' || c == '\\' || Character.isSurrogate(c)) {
        putEscaped(c);
      } else if (c < 0x80) {
        put(c);
      } else {
        if (c < 0x800) {
          bytes[at++] = (byte) (0xC0 | c >> 6);
        } else {
          bytes[at++] = (byte) (0xE0 | c >> 12);
          bytes[at++] = (byte) (0x80 | (c >> 6 & 0x3F));
        }
        bytes[at++] = (byte) (0x80 | (c & 0x3F));
      }
    }
    return true;
  }

  private void putEscaped(char c) {
    int known = ESCAPED.indexOf(c);
    put('\\');
    put(known < 0 ? 'u' : ESCAPES.charAt(known));
    for (int shift = 12; known < 0 && shift >= 0; shift -= 4) {
      put(HEX.charAt(c >> shift & 0xF));
    }
  }
}
