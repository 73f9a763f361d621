package dev.semel.internal.json;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Writes a {@link FlatRecord} as Jackson would, if its strings are ASCII and need no escapes. */
final class FlatWriter {
  /** The longest number, literal or pair of quotes, and the mark before its field. */
  private static final int MAX_SCALAR_BYTES = 21;

  private static final int BUFFER_BYTES = 4 << 10;

  /** Taken only after the accessors have run, since one of them might write JSON itself. */
  private static final ThreadLocal<byte[]> BUFFER =
      ThreadLocal.withInitial(() -> new byte[BUFFER_BYTES]);

  private FlatWriter() {}

  /** Returns null to decline. */
  static byte @Nullable [] write(FlatRecord shape, Object record) {
    @Nullable Object[] values = new Object[shape.accessors.length];
    long bound = 1;
    for (int i = 0; i < values.length; i++) {
      try {
        values[i] = (Object) shape.accessors[i].invokeExact(record);
      } catch (Error e) {
        throw e;
      } catch (Throwable e) {
        return null; // Jackson will meet it again, and report it.
      }
      bound +=
          shape.labels[i].length
              + MAX_SCALAR_BYTES
              + (values[i] instanceof String text ? text.length() : 0);
    }
    if (bound > BUFFER_BYTES) {
      return null;
    }
    byte[] out = BUFFER.get();
    int at = 0;
    for (int i = 0; i < values.length; i++) {
      out[at++] = (byte) (i == 0 ? '{' : ',');
      byte[] label = shape.labels[i];
      System.arraycopy(label, 0, out, at, label.length);
      at += label.length;
      Object value = values[i];
      if (value instanceof String text) {
        out[at++] = '"';
        at = put(text, out, at);
        if (at < 0) {
          return null;
        }
        out[at++] = '"';
      } else if (value instanceof Number number) {
        at = NumberOutput.outputLong(number.longValue(), out, at);
      } else {
        at = put(String.valueOf(value), out, at);
      }
    }
    out[at++] = '}';
    return Arrays.copyOf(out, at);
  }

  /** Returns the index after the text, or -1 if it is not plain. */
  private static int put(String text, byte[] out, int at) {
    int length = text.length();
    int wide = 0;
    for (int i = 0; i < length; i++) {
      char c = text.charAt(i);
      wide |= c;
      out[at + i] = (byte) c;
    }
    Words.set(out, at + length, Words.SPACES); // Fills up the last word; the bound leaves room.
    long marks = 0;
    for (int i = 0; i < length; i += Long.BYTES) {
      marks |= Words.notPlain(Words.get(out, at + i));
    }
    return wide < 0x80 && marks == 0 ? at + length : -1;
  }
}
