package dev.semel.internal.json.jackson;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.KeyDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.type.ArrayType;
import com.fasterxml.jackson.databind.type.ReferenceType;
import java.io.IOException;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a number that its declared type cannot hold, where Jackson would wrap it around, or make
 * it infinite or zero. A fraction is rounded to the nearest {@code float} or {@code double}; a
 * whole number never is.
 */
public final class NumberRanges extends BeanDeserializerModifier {
  private static final long serialVersionUID = 1L;

  private static final Set<Class<?>> GUARDED =
      Set.of(
          byte.class,
          Byte.class,
          float.class,
          Float.class,
          double.class,
          Double.class,
          OptionalDouble.class,
          boolean.class,
          Boolean.class);
  private static final Pattern WHOLE = Pattern.compile("[-+]?\\d+");
  private static final Pattern NOT_ZERO = Pattern.compile("[-+]?[0.]*[1-9].*");

  /** Below these, every whole number has a float or a double of its own. */
  private static final double WHOLE_FLOATS = 0x1p24;

  private static final double WHOLE_DOUBLES = 0x1p53;

  @Override
  public JsonDeserializer<?> modifyDeserializer(
      DeserializationConfig config, BeanDescription bean, JsonDeserializer<?> standard) {
    return GUARDED.contains(bean.getBeanClass()) && Interceptor.isJacksons(standard)
        ? new Interceptor(standard, NumberRanges::read)
        : standard;
  }

  @Override
  public JsonDeserializer<?> modifyReferenceDeserializer(
      DeserializationConfig config,
      ReferenceType type,
      BeanDescription bean,
      JsonDeserializer<?> standard) {
    return modifyDeserializer(config, bean, standard);
  }

  @Override
  public JsonDeserializer<?> modifyArrayDeserializer(
      DeserializationConfig config,
      ArrayType type,
      BeanDescription bean,
      JsonDeserializer<?> standard) {
    JavaType element = type.getContentType();
    if (!element.isPrimitive()
        || !GUARDED.contains(element.getRawClass())
        || !Interceptor.isJacksons(standard)) {
      return standard;
    }
    return new Interceptor(
        standard,
        (inner, parser, context) ->
            parser.isExpectedStartArrayToken()
                ? readArray(element, parser, context)
                : inner.deserialize(parser, context));
  }

  @Override
  public KeyDeserializer modifyKeyDeserializer(
      DeserializationConfig config, JavaType type, KeyDeserializer standard) {
    if (!GUARDED.contains(type.getRawClass()) || !Interceptor.isJacksons(standard)) {
      return standard;
    }
    return new KeyDeserializer() {
      @Override
      public Object deserializeKey(String text, DeserializationContext context) throws IOException {
        Object key = standard.deserializeKey(text, context);
        if (key instanceof Number number && mayHaveChanged(number) && changed(number, text)) {
          throw new Unreadable(context.getParser(), "has a key that is " + outOfRange(number));
        }
        return key;
      }
    };
  }

  static @Nullable Object read(
      JsonDeserializer<?> inner, JsonParser parser, DeserializationContext context)
      throws IOException {
    Object value = inner.deserialize(parser, context);
    Object plain =
        value instanceof OptionalDouble optional && optional.isPresent()
            ? (Object) optional.getAsDouble()
            : value;
    if (plain instanceof Number number
        && mayHaveChanged(number)
        && parser.currentToken().isScalarValue()
        && changed(number, parser.getText().strip())) {
      throw new Unreadable(parser, "is " + outOfRange(number));
    }
    if (plain instanceof Boolean truth
        && truth
        && parser.hasToken(JsonToken.VALUE_NUMBER_INT)
        && !parser.getText().equals("1")) {
      throw new Unreadable(parser, "is out of range for boolean");
    }
    return value;
  }

  private static Object readArray(JavaType type, JsonParser parser, DeserializationContext context)
      throws IOException {
    JsonDeserializer<Object> reader = context.findContextualValueDeserializer(type, null);
    List<Object> elements = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      elements.add(
          parser.hasToken(JsonToken.VALUE_NULL)
              ? reader.getNullValue(context)
              : reader.deserialize(parser, context));
    }
    Object array = Array.newInstance(type.getRawClass(), elements.size());
    for (int i = 0; i < elements.size(); i++) {
      Array.set(array, i, elements.get(i));
    }
    return array;
  }

  /** Spares nearly every number a second look at its text. */
  private static boolean mayHaveChanged(Number read) {
    if (read instanceof Byte) {
      return read.intValue() < 0;
    }
    double size = Math.abs(read.doubleValue());
    return read instanceof Float
        ? size == 0 || size >= WHOLE_FLOATS
        : read instanceof Double && (size == 0 || size >= WHOLE_DOUBLES);
  }

  private static boolean changed(Number read, String text) {
    if (read instanceof Byte) {
      return !text.startsWith("-");
    }
    double value = read.doubleValue();
    if (value == 0 || Double.isInfinite(value)) {
      return NOT_ZERO.matcher(text).matches();
    }
    if (!WHOLE.matcher(text).matches()) {
      return false;
    }
    // JavaScript writes a large double as its shortest digits, and zeros after them.
    BigDecimal given = new BigDecimal(text).stripTrailingZeros();
    return new BigDecimal(value).round(new MathContext(given.precision())).compareTo(given) != 0;
  }

  private static String outOfRange(Number read) {
    return "out of range for "
        + (read instanceof Byte ? "byte" : read instanceof Float ? "float" : "double");
  }
}
