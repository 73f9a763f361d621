package dev.semel.internal.json.direct;

import static java.util.Map.entry;

import com.fasterxml.jackson.core.io.NumberInput;
import java.math.BigDecimal;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Strings, numbers, booleans and ids. A number that would change is declined. */
enum Scalar implements Codec {
  STRING,
  LONG,
  INT,
  SHORT,
  BOOLEAN,
  DOUBLE,
  FLOAT,
  DECIMAL,
  ID;

  /** A double holds every whole number of so many digits. */
  private static final int DOUBLE_DIGITS = 15;

  private static final int FLOAT_DIGITS = 7;

  private static final Map<Class<?>, Scalar> BY_TYPE =
      Map.ofEntries(
          entry(String.class, STRING),
          entry(long.class, LONG),
          entry(Long.class, LONG),
          entry(int.class, INT),
          entry(Integer.class, INT),
          entry(short.class, SHORT),
          entry(Short.class, SHORT),
          entry(boolean.class, BOOLEAN),
          entry(Boolean.class, BOOLEAN),
          entry(double.class, DOUBLE),
          entry(Double.class, DOUBLE),
          entry(float.class, FLOAT),
          entry(Float.class, FLOAT),
          entry(BigDecimal.class, DECIMAL),
          entry(UUID.class, ID));

  static @Nullable Scalar of(Class<?> type) {
    return BY_TYPE.get(type);
  }

  @Override
  public @Nullable Object read(Scanner in) {
    return switch (this) {
      case STRING -> in.readString();
      case LONG, INT, SHORT -> readWhole(in);
      case BOOLEAN ->
          in.skip(Label.TRUE) ? Boolean.TRUE : in.skip(Label.FALSE) ? Boolean.FALSE : null;
      case DOUBLE, FLOAT, DECIMAL -> readFraction(in);
      case ID -> readId(in);
    };
  }

  @Nullable Object readWhole(Scanner in) {
    int start = in.at();
    long number = in.readWhole();
    if (in.at() == start) {
      return null;
    }
    if (this == LONG) {
      return number;
    }
    if (this == INT) {
      return (int) number == number ? (Object) (int) number : null;
    }
    return (short) number == number ? (Object) (short) number : null;
  }

  private @Nullable Object readFraction(Scanner in) {
    int start = in.at();
    String text = in.skipNumber() ? in.ascii(start, in.at()) : null;
    if (text == null || text.equals("-0")) {
      return null;
    }
    if (this == DECIMAL) {
      return new BigDecimal(text);
    }
    Number number =
        this == DOUBLE
            ? (Number) NumberInput.parseDouble(text, true)
            : (Number) NumberInput.parseFloat(text, true);
    double value = number.doubleValue();
    boolean mayHaveChanged =
        Double.isInfinite(value)
            || (value == 0 && (text.indexOf('e') >= 0 || text.indexOf('E') >= 0))
            || (text.length() > (this == DOUBLE ? DOUBLE_DIGITS : FLOAT_DIGITS)
                && text.indexOf('.') < 0);
    return mayHaveChanged ? null : number;
  }

  /** The JDK also reads forms that Jackson refuses. */
  private static @Nullable Object readId(Scanner in) {
    String text = in.readString();
    UUID id = text == null ? null : UUID.fromString(text);
    return id != null && id.toString().equalsIgnoreCase(text) ? id : null;
  }

  @Override
  public boolean write(Object value, Output out) {
    return switch (this) {
      case STRING -> out.putString((String) value);
      case LONG -> putWhole((Long) value, out);
      case INT -> putWhole((Integer) value, out);
      case SHORT -> putWhole((Short) value, out);
      case BOOLEAN -> out.put((Boolean) value ? Label.TRUE : Label.FALSE);
      case DOUBLE -> Double.isFinite((Double) value) && out.putText(value.toString());
      case FLOAT -> Float.isFinite((Float) value) && out.putText(value.toString());
      case DECIMAL -> value.getClass() == BigDecimal.class && out.putText(value.toString());
      case ID -> value instanceof UUID && out.putString(value.toString());
    };
  }

  private static boolean putWhole(long number, Output out) {
    out.putWhole(number);
    return true;
  }
}
