package dev.semel.internal.postgres.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.type.TypeFactory;
import dev.semel.internal.json.JsonSerde;
import java.lang.reflect.Array;
import java.lang.reflect.Type;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/**
 * How the values of one Java type become the text of a column: a scalar, an array of those, or
 * JSON.
 */
public final class ColumnType {
  public static final String ARRAY = "[]";

  private static final Pattern ELEMENT = Pattern.compile("(?s)\"((?:[^\"\\\\]++|\\\\.)*+)\"");

  private final Scalar scalar;
  private final boolean array;
  private final @Nullable Serializer<Object> json;

  private ColumnType(Scalar scalar, boolean array, @Nullable Serializer<Object> json) {
    this.scalar = scalar;
    this.array = array;
    this.json = json;
  }

  static ColumnType of(JavaType declared, boolean asJson) {
    JavaType type = withoutOptional(declared);
    Scalar scalar = Scalar.of(type.getRawClass());
    boolean array = scalar == Scalar.JSON && (type.isArrayType() || type.isCollectionLikeType());
    Scalar element = array ? Scalar.of(type.getContentType().getRawClass()) : scalar;
    return asJson || element == Scalar.JSON
        ? new ColumnType(Scalar.JSON, false, jsonOf(type))
        : new ColumnType(element, array, null);
  }

  private static JavaType withoutOptional(JavaType type) {
    Class<?> content =
        Map.<Class<?>, Class<?>>of(
                OptionalInt.class,
                int.class,
                OptionalLong.class,
                long.class,
                OptionalDouble.class,
                double.class)
            .get(type.getRawClass());
    return content != null
        ? TypeFactory.defaultInstance().constructType(content)
        : type.hasRawClass(Optional.class) ? type.containedTypeOrUnknown(0) : type;
  }

  private static Serializer<Object> jsonOf(JavaType type) {
    return JsonSerde.<Object>of(
            new TypeReference<Object>() {
              @Override
              public Type getType() {
                return type;
              }
            })
        .serializer();
  }

  /** Returns whether it is JSON only because no column type holds it whole. */
  static boolean hasFields(JavaType type) {
    return Scalar.of(type.getRawClass()) == Scalar.JSON
        && !type.isContainerType()
        && !type.isTypeOrSubTypeOf(JsonNode.class)
        && !type.getRawClass().getName().startsWith("java.");
  }

  String sql() {
    return scalar.sql + (array ? ARRAY : "");
  }

  @Nullable String textOf(@Nullable Object given) {
    Object value = present(given);
    if (value == null) {
      return null;
    }
    if (json != null) {
      return new String(json.serialize("", value), UTF_8);
    }
    return array ? arrayOf(value) : scalar.textOf(value);
  }

  private static @Nullable Object present(@Nullable Object value) {
    if (value instanceof Optional<?> optional) {
      return optional.orElse(null);
    } else if (value instanceof OptionalLong number) {
      return number.isPresent() ? number.getAsLong() : null;
    } else if (value instanceof OptionalInt number) {
      return number.isPresent() ? number.getAsInt() : null;
    } else if (value instanceof OptionalDouble number) {
      return number.isPresent() ? number.getAsDouble() : null;
    }
    return value;
  }

  private String arrayOf(Object value) {
    Stream<?> elements =
        value instanceof Collection<?> collection
            ? collection.stream()
            : IntStream.range(0, Array.getLength(value)).mapToObj(index -> Array.get(value, index));
    return elements
        .map(
            element ->
                element == null
                    ? "NULL"
                    : '"'
                        + scalar.textOf(element).replace("\\", "\\\\").replace("\"", "\\\"")
                        + '"')
        .collect(Collectors.joining(",", "{", "}"));
  }

  /** Returns the elements of such an array's text that are not null. */
  public static Stream<String> elementsOf(String array) {
    return ELEMENT
        .matcher(array)
        .results()
        .map(element -> element.group(1).replaceAll("\\\\(.)", "$1"));
  }
}
