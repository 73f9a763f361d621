package dev.semel.internal.json.flat;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * Reads the documents of a {@link FlatRecord} or a {@link Scalar} whose tokens a {@link Scanner}
 * knows, each of its field's own kind. Its methods return null to decline.
 */
public final class FlatReader {
  /** Jackson limits the length of names and strings; below this, none of its limits can bite. */
  private static final int MAX_BYTES = 32 << 10;

  /** A double holds every whole number of so many digits. */
  private static final int EXACT_DIGITS = 15;

  private FlatReader() {}

  public static @Nullable Object read(Scalar kind, byte[] json, int from, int toExclusive) {
    Scanner text = new Scanner(json, from, toExclusive);
    Object value = toExclusive - from > MAX_BYTES ? null : valueOf(kind, text);
    return text.ended() ? value : null;
  }

  public static @Nullable Object read(FlatRecord shape, byte[] json, int from, int toExclusive) {
    Scanner text = new Scanner(json, from, toExclusive);
    @Nullable Object[] values = new Object[shape.kinds.length];
    if (toExclusive - from > MAX_BYTES || !readFields(shape, text, values)) {
      return null;
    }
    try {
      return (Object) shape.constructor.invokeExact(values);
    } catch (Error e) {
      throw e;
    } catch (Throwable e) {
      return null; // Jackson will meet it again, and report it.
    }
  }

  private static boolean readFields(FlatRecord shape, Scanner text, @Nullable Object[] values) {
    long seen = 0;
    int expected = 0;
    boolean first = true;
    do {
      int field;
      if (expected < values.length
          && first == (expected == 0)
          && text.skip(shape.labels[expected])) {
        field = expected;
      } else {
        if (!text.skip(first ? '{' : ',')) {
          return false;
        }
        text.skipSpace();
        int name = text.at();
        if (!text.skipString()) {
          return false;
        }
        field = fieldNamed(shape, text, name);
        if (!text.skip(':')) {
          return false;
        }
      }
      first = false;
      text.skipSpace();
      if (field >= 0) {
        long bit = 1L << field;
        values[field] = valueOf(shape.kinds[field], text);
        if ((seen & bit) != 0
            || (values[field] == null
                && ((shape.primitives & bit) != 0 || !text.skip(Label.NULL)))) {
          return false;
        }
        seen |= bit;
        expected = field + 1;
      } else if (!skipValue(text)) {
        return false;
      }
    } while (!text.skip('}'));
    return text.ended() && (seen & shape.primitives) == shape.primitives;
  }

  /** Returns the field whose name the scanner has just passed, or -1. */
  private static int fieldNamed(FlatRecord shape, Scanner text, int from) {
    for (int field = 0; field < shape.names.length; field++) {
      if (text.passed(from, shape.names[field])) {
        return field;
      }
    }
    return -1;
  }

  /** If it declines, it passes nothing. */
  private static @Nullable Object valueOf(Scalar kind, Scanner text) {
    int start = text.at();
    if (kind == Scalar.STRING) {
      return text.skipString() ? text.ascii(start + 1, text.at() - 1) : null;
    }
    if (kind == Scalar.LONG) {
      long number = text.readWhole();
      return text.at() > start ? (Object) number : null;
    }
    Object value = rareValueOf(kind, text, start);
    if (value == null) {
      text.backTo(start);
    }
    return value;
  }

  private static @Nullable Object rareValueOf(Scalar kind, Scanner text, int start) {
    if (kind == Scalar.BOOLEAN) {
      return text.skip(Label.TRUE) ? Boolean.TRUE : text.skip(Label.FALSE) ? Boolean.FALSE : null;
    }
    if (kind == Scalar.INT) {
      long number = text.readWhole();
      return text.at() > start && (int) number == number ? (Object) (int) number : null;
    }
    String number = text.skipNumber() ? text.ascii(start, text.at()) : null;
    if (number == null || number.equals("-0")) {
      return null;
    }
    if (kind == Scalar.DECIMAL) {
      return new BigDecimal(number);
    }
    boolean mayBeRoundedWhole = number.length() > EXACT_DIGITS && number.indexOf('.') < 0;
    return mayBeRoundedWhole ? null : (Object) Double.parseDouble(number);
  }

  private static boolean skipValue(Scanner text) {
    return text.skipString()
        || text.skipNumber()
        || text.skip(Label.NULL)
        || text.skip(Label.TRUE)
        || text.skip(Label.FALSE);
  }
}
