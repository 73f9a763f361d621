package dev.semel.internal.json.jackson;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.temporal.TemporalAccessor;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a number that Jackson would make a wrong time of. It takes a number for seconds since
 * 1970, or for days, and so would put milliseconds tens of thousands of years ahead.
 */
public final class EpochNumbers extends BeanDeserializerModifier {
  private static final long serialVersionUID = 1L;

  private static final Set<Class<?>> INSTANTS =
      Set.of(Instant.class, OffsetDateTime.class, ZonedDateTime.class);
  private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d*)?");
  private static final int NANO_DIGITS = 9;
  private static final int LAST_YEAR = 9999;

  /** The year 2286 in seconds, and April 1970 in milliseconds. */
  private static final BigDecimal MAX_SECONDS = BigDecimal.TEN.pow(10);

  private static final Instant LAST_INSTANT = Instant.parse("9999-12-31T23:59:59Z");

  @Override
  public JsonDeserializer<?> modifyDeserializer(
      DeserializationConfig config, BeanDescription bean, JsonDeserializer<?> standard) {
    Class<?> type = bean.getBeanClass();
    if (!Interceptor.isJacksons(standard)) {
      return standard;
    }
    if (INSTANTS.contains(type)) {
      return new Interceptor(standard, EpochNumbers::readInstant);
    }
    if (type == Duration.class) {
      return new Interceptor(standard, EpochNumbers::readDuration);
    }
    return type == LocalDate.class ? new Interceptor(standard, EpochNumbers::readDate) : standard;
  }

  private static @Nullable Object readInstant(
      JsonDeserializer<?> inner, JsonParser parser, DeserializationContext context)
      throws IOException {
    boolean quoted = parser.hasToken(JsonToken.VALUE_STRING);
    if (quoted ? !isNumber(parser.getText().strip()) : !parser.currentToken().isNumeric()) {
      return inner.deserialize(parser, context);
    }
    BigDecimal number =
        quoted ? new BigDecimal(parser.getText().strip()) : parser.getDecimalValue();
    try {
      Object value = inner.deserialize(parser, context);
      if (value == null || meant(number, Instant.from((TemporalAccessor) value), quoted)) {
        return value;
      }
    } catch (DateTimeException | ArithmeticException e) {
      throw notSeconds(parser);
    }
    throw notSeconds(parser);
  }

  /** Most text is a date, which has its first dash here. */
  private static boolean isNumber(String text) {
    return (text.length() <= 4 || text.charAt(4) != '-') && NUMBER.matcher(text).matches();
  }

  private static boolean meant(BigDecimal number, Instant read, boolean quoted) {
    BigDecimal seconds = seconds(read.getEpochSecond(), read.getNano());
    if (seconds.compareTo(number) == 0) {
      // Jackson itself writes seconds with nine places.
      return number.abs().compareTo(MAX_SECONDS) < 0 || number.scale() == NANO_DIGITS;
    }
    // The field says that it has milliseconds, or has a pattern of digits.
    return seconds.movePointRight(3).compareTo(number) == 0
        ? !read.isAfter(LAST_INSTANT)
        : quoted && number.scale() == 0 && !read.isAfter(LAST_INSTANT);
  }

  private static Unreadable notSeconds(JsonParser parser) {
    return new Unreadable(
        parser,
        "is a number that is no time in seconds since 1970. If it has milliseconds, declare it as a long, or annotate it with"
            + " @JsonFormat(without = JsonFormat.Feature.READ_DATE_TIMESTAMPS_AS_NANOSECONDS)");
  }

  private static @Nullable Object readDuration(
      JsonDeserializer<?> inner, JsonParser parser, DeserializationContext context)
      throws IOException {
    BigDecimal number =
        parser.hasToken(JsonToken.VALUE_NUMBER_FLOAT) ? parser.getDecimalValue() : null;
    Object value = inner.deserialize(parser, context);
    if (number != null
        && value instanceof Duration read
        && seconds(read.getSeconds(), read.getNano()).compareTo(number) != 0) {
      throw new Unreadable(parser, "is out of range for Duration");
    }
    return value;
  }

  private static @Nullable Object readDate(
      JsonDeserializer<?> inner, JsonParser parser, DeserializationContext context)
      throws IOException {
    if (!parser.hasToken(JsonToken.VALUE_NUMBER_INT)) {
      return inner.deserialize(parser, context);
    }
    try {
      if (inner.deserialize(parser, context) instanceof LocalDate date
          && date.getYear() >= 0
          && date.getYear() <= LAST_YEAR) {
        return date;
      }
    } catch (DateTimeException e) {
      throw notDays(parser);
    }
    throw notDays(parser);
  }

  private static Unreadable notDays(JsonParser parser) {
    return new Unreadable(
        parser, "is a number that is no date in days since 1970. Declare it as a long");
  }

  private static BigDecimal seconds(long whole, int nanos) {
    return BigDecimal.valueOf(whole).add(BigDecimal.valueOf(nanos, NANO_DIGITS));
  }
}
