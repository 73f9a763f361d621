package dev.semel.internal.json.direct;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Dates and times in ISO-8601, with a year of four digits and with seconds. The JDK's formatters
 * take ten times as long. Its factories throw for a field that is out of range, which declines.
 */
enum IsoTime implements Codec {
  INSTANT,
  OFFSET,
  LOCAL,
  DATE;

  private static final int LAST_YEAR = 9999;
  private static final int NANO_DIGITS = 9;
  private static final Map<Class<?>, IsoTime> BY_TYPE =
      Map.of(
          Instant.class,
          INSTANT,
          OffsetDateTime.class,
          OFFSET,
          LocalDateTime.class,
          LOCAL,
          LocalDate.class,
          DATE);

  static @Nullable IsoTime of(Class<?> type) {
    return BY_TYPE.get(type);
  }

  @Override
  public @Nullable Object read(Scanner in) {
    Object value = in.take('"') ? readText(in) : null;
    return in.take('"') ? value : null;
  }

  private @Nullable Object readText(Scanner in) {
    int year = in.readDigits(4);
    if (year < 0) {
      return null;
    }
    int month = digitsAfter('-', in);
    int day = digitsAfter('-', in);
    LocalDate date = month < 0 || day < 0 ? null : LocalDate.of(year, month, day);
    if (date == null || this == DATE) {
      return date;
    }
    LocalTime time = readTime(in);
    if (time == null || this == LOCAL) {
      return time == null ? null : date.atTime(time);
    }
    ZoneOffset offset = readOffset(in);
    if (offset == null) {
      return null;
    }
    OffsetDateTime whole = OffsetDateTime.of(date, time, offset);
    return this == OFFSET ? whole : whole.toInstant();
  }

  private static @Nullable LocalTime readTime(Scanner in) {
    int hour = digitsAfter('T', in);
    int minute = digitsAfter(':', in);
    int second = digitsAfter(':', in);
    int nanos = in.take('.') ? readNanos(in) : 0;
    return (hour | minute | second | nanos) < 0 ? null : LocalTime.of(hour, minute, second, nanos);
  }

  private static int readNanos(Scanner in) {
    int start = in.at();
    int nanos = 0;
    for (int place = 0; place < NANO_DIGITS; place++) {
      nanos = 10 * nanos + Math.max(0, in.readDigits(1));
    }
    return in.at() > start ? nanos : -1;
  }

  private static @Nullable ZoneOffset readOffset(Scanner in) {
    if (in.take('Z')) {
      return ZoneOffset.UTC;
    }
    int sign = in.peek() == '-' ? -1 : 1;
    int hours = digitsAfter(sign < 0 ? '-' : '+', in);
    int minutes = digitsAfter(':', in);
    return (hours | minutes) < 0 ? null : ZoneOffset.ofHoursMinutes(sign * hours, sign * minutes);
  }

  private static int digitsAfter(char mark, Scanner in) {
    return in.take(mark) ? in.readDigits(2) : -1;
  }

  @Override
  public boolean write(Object value, Output out) {
    LocalDateTime local =
        switch (this) {
          case INSTANT -> LocalDateTime.ofInstant((Instant) value, ZoneOffset.UTC);
          case OFFSET -> ((OffsetDateTime) value).toLocalDateTime();
          case LOCAL -> (LocalDateTime) value;
          case DATE -> ((LocalDate) value).atStartOfDay();
        };
    if (local.getYear() < 0 || local.getYear() > LAST_YEAR) {
      return false;
    }
    out.put('"');
    out.putDigits(local.getYear(), 4);
    putAfter('-', local.getMonthValue(), out);
    putAfter('-', local.getDayOfMonth(), out);
    if (this != DATE) {
      putAfter('T', local.getHour(), out);
      putAfter(':', local.getMinute(), out);
      putAfter(':', local.getSecond(), out);
      putNanos(local.getNano(), out);
    }
    if (this == INSTANT) {
      out.put('Z');
    } else if (this == OFFSET && !out.putText(((OffsetDateTime) value).getOffset().getId())) {
      return false;
    }
    out.put('"');
    return true;
  }

  /** An instant drops zeros only in threes. */
  private void putNanos(int nanos, Output out) {
    if (nanos == 0) {
      return;
    }
    int group = this == INSTANT ? 1_000 : 10;
    int digits = NANO_DIGITS;
    int rest = nanos;
    for (; rest % group == 0; rest /= group) {
      digits -= this == INSTANT ? 3 : 1;
    }
    out.put('.');
    out.putDigits(rest, digits);
  }

  private static void putAfter(char mark, int number, Output out) {
    out.put(mark);
    out.putDigits(number, 2);
  }
}
