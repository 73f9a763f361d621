package dev.semel.internal.json.jackson;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.Deserializers;
import com.fasterxml.jackson.databind.deser.std.JsonNodeDeserializer;
import java.io.IOException;
import java.math.BigDecimal;

/**
 * Keeps every digit of a fraction that has no declared type: one in an {@code Object}, a {@code
 * Number} or a {@code JsonNode}. It is a {@code Double} if that writes the same digits, so a stored
 * {@code Double} comes back as one, and is a {@code BigDecimal} otherwise.
 */
public final class ExactNumbers extends BeanDeserializerModifier {
  private static final long serialVersionUID = 1L;

  /** Jackson reads the numbers in an {@code Object} with what it has for {@code Number}. */
  @Override
  public JsonDeserializer<?> modifyDeserializer(
      DeserializationConfig config, BeanDescription bean, JsonDeserializer<?> standard) {
    if (bean.getBeanClass() != Number.class
        || !Interceptor.isJacksons(standard)
        || config.isEnabled(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)) {
      return standard;
    }
    return new Interceptor(
        standard,
        (inner, parser, context) ->
            parser.hasToken(JsonToken.VALUE_NUMBER_FLOAT)
                ? fraction(parser)
                : NumberRanges.read(inner, parser, context));
  }

  private static Number fraction(JsonParser parser) throws IOException {
    String text = parser.getText();
    double nearest = Double.parseDouble(text);
    String written = Double.toString(nearest);
    if (written.equals(text)) {
      return nearest;
    }
    BigDecimal exact = parser.getDecimalValue();
    if (written.equals(exact.toString()) || (exact.signum() == 0 && text.startsWith("-"))) {
      return nearest; // A decimal has no negative zero.
    }
    // An exponent may leave no digit after the point, and it would then be written as whole.
    return exact.scale() == 0 ? doubleIfSame(exact.setScale(1)) : exact;
  }

  private static Number doubleIfSame(BigDecimal exact) {
    double nearest = exact.doubleValue();
    return Double.isFinite(nearest) && BigDecimal.valueOf(nearest).compareTo(exact) == 0
        ? (Number) nearest
        : exact;
  }

  /** Does the same for trees. */
  public static final class Trees extends Deserializers.Base {
    @Override
    public JsonDeserializer<?> findTreeNodeDeserializer(
        Class<? extends JsonNode> type, DeserializationConfig config, BeanDescription bean) {
      return new Interceptor(JsonNodeDeserializer.getDeserializer(type), Trees::read);
    }

    private static Object read(
        JsonDeserializer<?> inner, JsonParser parser, DeserializationContext context)
        throws IOException {
      return inner.deserialize(
          new JsonParserDelegate(parser) {
            @Override
            public NumberTypeFP getNumberTypeFP() throws IOException {
              return fraction(parser) instanceof BigDecimal
                  ? NumberTypeFP.BIG_DECIMAL
                  : NumberTypeFP.DOUBLE64;
            }

            @Override
            public double getDoubleValue() throws IOException {
              return Double.parseDouble(parser.getText());
            }
          },
          context);
    }
  }
}
