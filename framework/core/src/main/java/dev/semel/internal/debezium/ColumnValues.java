package dev.semel.internal.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Turns Debezium's forms of decimals, times and JSON into those that Semel reads. It never guesses
 * a unit.
 */
final class ColumnValues {
  /** A value cannot be read. The message completes "its column NAME". */
  static final class Unreadable extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Unreadable(String reason) {
      super(reason);
    }
  }

  private static final String UNAVAILABLE = "__debezium_unavailable_value";

  /** What stands for a missing value in columns of text, bytes and UUIDs. */
  private static final Set<String> PLACEHOLDERS =
      Set.of(
          UNAVAILABLE,
          Base64.getEncoder().encodeToString(UNAVAILABLE.getBytes(UTF_8)),
          UUID.nameUUIDFromBytes(UNAVAILABLE.getBytes(UTF_8)).toString(),
          "{\"%1$s\":\"%1$s\"}".formatted(UNAVAILABLE));

  private static final Set<String> WHOLE = Set.of("long", "int", "short");
  private static final Set<String> LOCAL = Set.of("LocalDate", "LocalDateTime", "LocalTime");
  private static final Set<String> ZONED =
      Set.of("Instant", "OffsetDateTime", "ZonedDateTime", "Date", "Timestamp", "Calendar");
  private static final Set<String> NESTED = Set.of("object", "list", "map");
  private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");

  private static final Set<String> NOT_FINITE =
      Set.of("NAN", "POSITIVE_INFINITY", "NEGATIVE_INFINITY");

  /** As far off as Debezium's microseconds for those of a timestamp that has no zone. */
  private static final Map<String, Instant> INFINITIES =
      Map.of(
          "infinity", Instant.EPOCH.plus(Long.MAX_VALUE, ChronoUnit.MICROS),
          "-infinity", Instant.EPOCH.plus(Long.MIN_VALUE, ChronoUnit.MICROS));

  /** By the last word of a logical type's name. Connect's own types are in milliseconds too. */
  private static final Map<String, ChronoUnit> UNITS =
      Map.of(
          "Timestamp", ChronoUnit.MILLIS,
          "MicroTimestamp", ChronoUnit.MICROS,
          "NanoTimestamp", ChronoUnit.NANOS,
          "Time", ChronoUnit.MILLIS,
          "MicroTime", ChronoUnit.MICROS,
          "NanoTime", ChronoUnit.NANOS,
          "MicroDuration", ChronoUnit.MICROS,
          "NanoDuration", ChronoUnit.NANOS);

  private ColumnValues() {}

  static void checkAvailable(JsonNode value) {
    JsonNode first = value.isArray() && value.size() == 1 ? value.get(0) : value;
    if (first.isTextual()
        ? PLACEHOLDERS.contains(first.textValue())
        : value.has(UNAVAILABLE) || spellsIt(value)) {
      throw new Unreadable(
          "is large and unchanged, so the database has left it out. Give the table REPLICA IDENTITY FULL, or take the field out of the row's type");
    }
  }

  /** An array of whole numbers has the placeholder's bytes. */
  private static boolean spellsIt(JsonNode value) {
    return value.isArray()
        && value.size() == UNAVAILABLE.length()
        && IntStream.range(0, value.size())
            .allMatch(i -> value.get(i).asLong() == UNAVAILABLE.charAt(i));
  }

  /** {@code kind} is that of the field that is to take the value. */
  static JsonNode convert(JsonNode value, JsonNode schema, String kind) throws IOException {
    String name = schema.path("name").asText();
    String type = name.substring(name.lastIndexOf('.') + 1);
    if (value.isTextual()) {
      return ofText(value, schema, type, kind);
    }
    if (value.size() == 2
        && value.path("scale").isInt()
        && value.path("value").isTextual()
        && !kind.equals("object")) {
      return decimal(value.path("value"), value.path("scale").intValue(), kind);
    }
    return value.isIntegralNumber() && !WHOLE.contains(kind) ? ofCount(value, type, kind) : value;
  }

  private static JsonNode ofText(JsonNode value, JsonNode schema, String type, String kind)
      throws IOException {
    String text = value.textValue();
    if (type.equals("Decimal")) {
      return decimal(value, schema.path("parameters").path("scale").asInt(), kind);
    }
    if (ZONED.contains(kind) && INFINITIES.containsKey(text)) {
      return new TextNode(String.valueOf(INFINITIES.get(text)));
    }
    if (kind.equals("decimal") && NOT_FINITE.contains(text)) {
      throw new Unreadable("is not a finite number. Read it into a String");
    }
    if (kind.equals("decimal") && schema.isMissingNode() && !NUMBER.matcher(text).matches()) {
      throw new Unreadable(
          "is no decimal that can be read without a schema. Give the connector decimal.handling.mode=string, or value.converter.schemas.enable=true");
    }
    if (LOCAL.contains(kind) && text.endsWith("Z")) {
      return new TextNode(text.substring(0, text.length() - 1));
    }
    boolean json =
        type.equals("Json")
            || (schema.isMissingNode() && (text.startsWith("{") || text.startsWith("[")));
    return json && (NESTED.contains(kind) || (kind.equals("any") && !schema.isMissingNode()))
        ? ConnectJson.MAPPER.readTree(text)
        : value;
  }

  private static JsonNode decimal(JsonNode base64, int scale, String kind) throws IOException {
    BigDecimal number = new BigDecimal(new BigInteger(base64.binaryValue()), scale);
    return kind.equals("text") ? new TextNode(number.toString()) : new DecimalNode(number);
  }

  /** Reads a number that may count days or parts of a second. */
  private static JsonNode ofCount(JsonNode count, String type, String kind) {
    if (type.equals("Date") || (type.isEmpty() && kind.equals("LocalDate"))) {
      return new TextNode(LocalDate.ofEpochDay(count.longValue()).toString());
    }
    ChronoUnit unit = UNITS.get(type);
    if (unit == null) {
      if (LOCAL.contains(kind) || ZONED.contains(kind) || kind.equals("Duration")) {
        throw new Unreadable(
            "is a number of an unknown unit. Give the connector time.precision.mode=isostring, or value.converter.schemas.enable=true");
      }
      return count;
    }
    Duration span = Duration.of(count.longValue(), unit);
    Instant instant = Instant.EPOCH.plus(span);
    Object time =
        type.endsWith("Duration") || kind.equals("Duration")
            ? span
            : type.endsWith("Time")
                ? LocalTime.ofNanoOfDay(span.toNanos())
                : ZONED.contains(kind) ? instant : LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
    return new TextNode(time.toString());
  }
}
