package dev.semel.internal.postgres.rows;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.net.URL;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.SignStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Currency;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** A kind of value that one column holds, and its text as PostgreSQL reads it. */
public enum Scalar {
  TEXT(
      "text",
      Set.of(),
      Character.class,
      char.class,
      URI.class,
      URL.class,
      Currency.class,
      Locale.class,
      Year.class,
      YearMonth.class,
      MonthDay.class),
  BOOLEAN("boolean", Set.of("bool"), Boolean.class, boolean.class),
  SMALLINT("smallint", Types.NUMBERS, Short.class, short.class, Byte.class, byte.class),
  INTEGER("integer", Types.NUMBERS, Integer.class, int.class),
  BIGINT("bigint", Types.NUMBERS, Long.class, long.class),
  NUMERIC("numeric", Types.NUMBERS, BigDecimal.class, BigInteger.class),
  REAL("real", Types.FRACTIONS, Float.class, float.class),
  DOUBLE("double precision", Types.FRACTIONS, Double.class, double.class),
  UUID("uuid", Set.of("uuid"), java.util.UUID.class),
  BYTES("bytea", Set.of("bytea"), byte[].class),
  DATE("date", Set.of("date", "timestamp"), LocalDate.class, java.sql.Date.class),
  TIME("time", Set.of("time"), LocalTime.class, java.sql.Time.class),
  TIME_WITH_ZONE("timetz", Set.of("timetz"), OffsetTime.class),
  TIMESTAMP("timestamp", Set.of("timestamp"), LocalDateTime.class),
  INSTANT(
      "timestamptz",
      Set.of("timestamptz", "timestamp"),
      Instant.class,
      OffsetDateTime.class,
      ZonedDateTime.class,
      Date.class,
      Timestamp.class),
  INTERVAL("interval", Set.of("interval"), Duration.class, Period.class),
  JSON("jsonb", Set.of("json", "jsonb"));

  /** By their names in {@code pg_type}. */
  private static final class Types {
    static final Set<String> NUMBERS =
        Set.of("int2", "int4", "int8", "numeric", "float4", "float8");
    static final Set<String> FRACTIONS = Set.of("numeric", "float4", "float8");
    static final Set<String> TEXTS = Set.of("text", "varchar", "bpchar", "citext");

    /** These cut text short without a word. */
    static final Set<String> TRUNCATING = Set.of("name", "char");
  }

  /** PostgreSQL refuses a number with more before its point. */
  private static final int MAX_DIGITS = 131_072;

  private static final DateTimeFormatter DAY =
      new DateTimeFormatterBuilder()
          .appendValue(ChronoField.YEAR_OF_ERA, 4, 10, SignStyle.NOT_NEGATIVE)
          .appendPattern("-MM-dd")
          .toFormatter(Locale.ROOT);

  /** Its type in SQL, which is also its name in a stored layout. */
  public final String sql;

  @SuppressWarnings("ImmutableEnumChecker") // Both are of Set.of and List.of.
  private final Set<String> columnTypes;

  @SuppressWarnings("ImmutableEnumChecker")
  private final List<Class<?>> classes;

  Scalar(String sql, Set<String> columnTypes, Class<?>... classes) {
    this.sql = sql;
    this.columnTypes = columnTypes;
    this.classes = List.of(classes);
  }

  /** Returns JSON for any class that has no column type of its own. */
  static Scalar of(Class<?> type) {
    return Stream.of(CharSequence.class, Enum.class, ZoneId.class)
            .anyMatch(text -> text.isAssignableFrom(type))
        ? TEXT
        : Stream.of(values())
            .filter(scalar -> scalar.classes.contains(type))
            .findFirst()
            .orElse(JSON);
  }

  /** Returns the one with a name in SQL. */
  public static Scalar named(String sql) {
    return Stream.of(values()).filter(scalar -> scalar.sql.equals(sql)).findFirst().orElse(TEXT);
  }

  /**
   * Returns whether a column of a type keeps such a value's meaning. Text suits any type that
   * parses it, and any value but JSON suits a column of text.
   */
  public boolean suits(String columnType) {
    return this == TEXT
        ? !Types.TRUNCATING.contains(columnType)
        : columnTypes.contains(columnType) || (this != JSON && Types.TEXTS.contains(columnType));
  }

  /** Returns whether a column of a type takes two such values for equal only if their texts are. */
  public boolean equalByText(String columnType) {
    return columnType.equals("text")
        || columnType.equals("varchar")
        || switch (this) {
          case BOOLEAN, UUID, BYTES, DATE -> columnTypes.contains(columnType);
          case SMALLINT, INTEGER, BIGINT -> columnType.startsWith("int");
          default -> false;
        };
  }

  /** Not for JSON. */
  String textOf(Object value) {
    return switch (this) {
      case TEXT -> value instanceof Enum<?> constant ? constant.name() : value.toString();
      case NUMERIC ->
          value instanceof BigDecimal number && number.scale() < 0 && number.scale() > -MAX_DIGITS
              ? number.toPlainString()
              : value.toString();
      case BYTES -> "\\x" + HexFormat.of().formatHex((byte[]) value);
      case DATE ->
          dated(value instanceof java.sql.Date date ? date.toLocalDate() : (LocalDate) value, "");
      case TIMESTAMP -> timestamp((LocalDateTime) value, "");
      case INSTANT -> instant(instantOf(value));
      default -> value.toString();
    };
  }

  @SuppressWarnings("JavaUtilDate") // Authors' classes have them.
  private static Instant instantOf(Object value) {
    return value instanceof Date date ? date.toInstant() : Instant.from((TemporalAccessor) value);
  }

  private static String instant(Instant instant) {
    // Instant's own limits lie a year beyond those of a date.
    long seconds =
        Math.max(
            LocalDateTime.MIN.toEpochSecond(ZoneOffset.UTC),
            Math.min(LocalDateTime.MAX.toEpochSecond(ZoneOffset.UTC), instant.getEpochSecond()));
    return timestamp(
        LocalDateTime.ofEpochSecond(seconds, instant.getNano(), ZoneOffset.UTC), "+00");
  }

  private static String timestamp(LocalDateTime time, String zone) {
    return dated(time.toLocalDate(), " " + DateTimeFormatter.ISO_LOCAL_TIME.format(time) + zone);
  }

  /** Java's greatest and least dates stand for infinity, as they do in PostgreSQL's driver. */
  private static String dated(LocalDate day, String time) {
    if (day.equals(LocalDate.MAX) || day.equals(LocalDate.MIN)) {
      return day.getYear() > 0 ? "infinity" : "-infinity";
    }
    return DAY.format(day) + time + (day.getYear() > 0 ? "" : " BC");
  }
}
