package dev.semel.internal.tally;

import dev.semel.internal.model.Rejection;
import dev.semel.internal.state.ByteWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.temporal.TemporalAccessor;
import java.util.Date;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Makes bytes whose unsigned order is that of the values. No value's bytes begin with another's, so
 * they can be joined and inverted. They are stored, and cannot change.
 */
public final class SortKeys {
  private SortKeys() {}

  static byte[] ofLong(long number) {
    return ByteBuffer.allocate(Long.BYTES).putLong(number ^ Long.MIN_VALUE).array();
  }

  static long toLong(byte[] sortKey) {
    return ByteBuffer.wrap(sortKey).getLong() ^ Long.MIN_VALUE;
  }

  /** Reverses the order of keys, in place. */
  public static byte[] inverted(byte[] sortKey) {
    for (int i = 0; i < sortKey.length; i++) {
      sortKey[i] = (byte) ~sortKey[i];
    }
    return sortKey;
  }

  /** Null is least. */
  public static byte[] of(@Nullable Object value) {
    ByteWriter out = new ByteWriter().putFlag(value != null);
    if (value != null) {
      put(value, out);
    }
    return out.toArray();
  }

  private static void put(Object value, ByteWriter out) {
    if (value instanceof String text) {
      putText(text, out);
    } else if (value instanceof BigDecimal decimal) {
      putDecimal(decimal, out);
    } else if (value instanceof BigInteger whole) {
      putDecimal(new BigDecimal(whole), out);
    } else {
      for (long number : numbersOf(value)) {
        out.putRaw(ofLong(number));
      }
    }
  }

  private static long[] numbersOf(Object value) {
    if (value instanceof Long
        || value instanceof Integer
        || value instanceof Short
        || value instanceof Byte) {
      return new long[] {((Number) value).longValue()};
    } else if (value instanceof Double || value instanceof Float) {
      long bits = Double.doubleToLongBits(((Number) value).doubleValue());
      return new long[] {bits < 0 ? bits ^ Long.MAX_VALUE : bits};
    } else if (value instanceof Boolean flag) {
      return new long[] {flag ? 1 : 0};
    } else if (value instanceof Character letter) {
      return new long[] {letter};
    } else if (value instanceof Enum<?> constant) {
      throw new IllegalArgumentException(
          "An Ordering cannot go by the enum %s, whose order a new constant may change. Use its name, or a number of your own"
              .formatted(constant.getDeclaringClass().getSimpleName()),
          Rejection.ofMistake());
    } else if (value instanceof UUID id) {
      return new long[] {id.getMostSignificantBits(), id.getLeastSignificantBits()};
    } else if (value instanceof Duration duration) {
      return new long[] {duration.getSeconds(), duration.getNano()};
    }
    return numbersOfTime(value);
  }

  private static long[] numbersOfTime(Object value) {
    if (value instanceof Instant
        || value instanceof OffsetDateTime
        || value instanceof ZonedDateTime) {
      Instant instant = Instant.from((TemporalAccessor) value);
      return new long[] {instant.getEpochSecond(), instant.getNano()};
    } else if (value instanceof LocalDateTime time) {
      return new long[] {time.toLocalDate().toEpochDay(), time.toLocalTime().toNanoOfDay()};
    } else if (value instanceof LocalDate date) {
      return new long[] {date.toEpochDay()};
    } else if (value instanceof LocalTime time) {
      return new long[] {time.toNanoOfDay()};
    } else if (value instanceof Date date) {
      return new long[] {millisOf(date)};
    }
    throw new IllegalArgumentException(
        "An Ordering cannot go by a %s. It takes numbers, text, times, booleans and UUIDs"
            .formatted(value.getClass().getName()),
        Rejection.ofMistake());
  }

  @SuppressWarnings("JavaUtilDate") // Those of JDBC have no instant.
  private static long millisOf(Date date) {
    return date.getTime();
  }

  /** By UTF-16 code units, as {@link String#compareTo} goes. ASCII takes a byte each. */
  private static void putText(String text, ByteWriter out) {
    for (int i = 0; i < text.length(); i++) {
      char unit = text.charAt(i);
      if (unit < 0xFE) {
        out.put(unit + 1);
      } else {
        out.put(0xFF).put(unit >>> Byte.SIZE).put(unit);
      }
    }
    out.put(0);
  }

  /** The sign, the place of the first digit, and the digits. */
  private static void putDecimal(BigDecimal number, ByteWriter out) {
    out.put(number.signum() + 1);
    if (number.signum() != 0) {
      String digits = number.unscaledValue().abs().toString();
      int significant = digits.length();
      while (digits.charAt(significant - 1) == '0') {
        significant--;
      }
      ByteWriter size = new ByteWriter().putRaw(ofLong((long) digits.length() - number.scale()));
      putText(digits.substring(0, significant), size);
      out.putRaw(number.signum() < 0 ? inverted(size.toArray()) : size.toArray());
    }
  }
}
