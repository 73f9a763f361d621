package dev.semel.internal.json.flat;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Writes a {@link FlatRecord} or a {@link Scalar} as Jackson would, if it is small, its strings are
 * ASCII and need no escapes, and its numbers are finite. Its methods return null to decline.
 */
public final class FlatWriter {
  private static final int DECLINED = -1;
  private static final int MAX_BYTES = 4 << 10;

  /** For a long or a literal, the marks around a value, and what a label may spoil. */
  private static final int SLACK_BYTES = 64;

  /** From here on, the JDK's copying is worth a second look at the text. */
  private static final int LONG_TEXT = 24;

  private static final ThreadLocal<FlatWriter> OF_THREAD = ThreadLocal.withInitial(FlatWriter::new);

  private final byte[] out = new byte[MAX_BYTES + SLACK_BYTES];

  /** An accessor might write JSON itself. */
  private boolean busy;

  private FlatWriter() {}

  public static byte @Nullable [] write(Object scalar) {
    FlatWriter writer = OF_THREAD.get();
    return writer.busy ? null : writer.upTo(writer.put(scalar, 0));
  }

  public static byte @Nullable [] write(FlatRecord shape, Object record) {
    FlatWriter writer = OF_THREAD.get();
    if (writer.busy) {
      return null;
    }
    writer.busy = true;
    try {
      return writer.upTo(writer.putFields(shape, record));
    } catch (Error e) {
      throw e;
    } catch (Throwable e) {
      return null; // Jackson will meet it again, and report it.
    } finally {
      writer.busy = false;
    }
  }

  private byte @Nullable [] upTo(int end) {
    return end == DECLINED ? null : Arrays.copyOf(out, end);
  }

  /** Like the others below, it returns the index after what it wrote. */
  private int putFields(FlatRecord shape, Object record) throws Throwable {
    int at = 0;
    for (int i = 0; i < shape.labels.length; i++) {
      if (at + shape.labels[i].length > MAX_BYTES) {
        return DECLINED;
      }
      at = shape.labels[i].writeTo(out, at);
      at =
          (shape.unboxed & (1L << i)) != 0
              ? NumberOutput.outputLong((long) shape.accessors[i].invokeExact(record), out, at)
              : put((Object) shape.accessors[i].invokeExact(record), at);
      if (at == DECLINED) {
        return DECLINED;
      }
    }
    out[at] = '}';
    return at + 1;
  }

  private int put(@Nullable Object value, int at) {
    if (value instanceof String text) {
      out[at] = '"';
      int end = putText(text, at + 1);
      if (end == DECLINED) {
        return DECLINED;
      }
      out[end] = '"';
      return end + 1;
    }
    if (value instanceof Long number) {
      return NumberOutput.outputLong(number, out, at);
    }
    return value instanceof Double number && !Double.isFinite(number)
        ? DECLINED
        : putText(String.valueOf(value), at);
  }

  @SuppressWarnings("deprecation") // They take each character for a byte, which is then checked.
  private int putText(String text, int at) {
    int length = text.length();
    if (length > MAX_BYTES - at) {
      return DECLINED;
    }
    boolean narrow;
    if (length >= LONG_TEXT) {
      text.getBytes(0, length, out, at);
      narrow = text.equals(new String(out, 0, at, length));
    } else {
      int bits = 0;
      for (int i = 0; i < length; i++) {
        char c = text.charAt(i);
        bits |= c;
        out[at + i] = (byte) c;
      }
      narrow = bits <= 0xFF;
    }
    return narrow && Words.firstNotPlain(out, at, at + length) >= at + length
        ? at + length
        : DECLINED;
  }
}
