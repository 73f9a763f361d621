package dev.semel;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.type.TypeFactory;
import dev.semel.internal.json.JsonSerde;
import dev.semel.window.Windowed;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.serialization.Serde;

/**
 * A strict JSON serde for records, sealed types and plain classes. It is built on Jackson and
 * honours its annotations.
 *
 * <p>These are errors: a missing or null primitive, a fraction or an empty string for an integer, a
 * number out of range, text after the value, the document {@code null}, empty input, and nesting
 * deeper than 200. Unknown fields are ignored, a missing reference is null, and {@code "15"} reads
 * as a number. A null, which Kafka calls a tombstone, stays null both ways. Error messages name the
 * field and never quote a value.
 *
 * <p>A number with no declared type keeps all its digits, so cast it to {@code Number}. Types of
 * {@code java.time} are ISO-8601 strings. An instant may also come as seconds since 1970, up to the
 * year 2286; a larger number, such as one of milliseconds, is an error.
 *
 * <p>A private field is written unless it is transient, or the object reads back the same without
 * it. A member of a sealed type has its name in the field {@code "@type"}, and any other subclass
 * of the declared type in {@code "@subclass"}.
 *
 * <p>What Semel keeps for later, in state, in a shuffle or for a call, must read back as it was. A
 * type that cannot is refused when the pipeline is built. A value that would not, such as a {@code
 * Long} in a {@code Map<String, Object>}, fails its record.
 */
public final class Json {
  private Json() {}

  /** Returns the serde for {@code type}. It is thread-safe, and needs no closing. */
  public static <T> Serde<T> serde(Class<T> type) {
    check(type);
    return JsonSerde.of(type);
  }

  /** Returns the serde for a generic type, such as {@code new TypeReference<Set<Long>>() {}}. */
  public static <T> Serde<T> serde(TypeReference<T> type) {
    check(Objects.requireNonNull(type, "type").getType());
    return JsonSerde.of(type);
  }

  /**
   * Returns a serde with the modules and settings of {@code mapper}, which decide how dates, names,
   * nulls and unknown fields are treated. The rules for numbers, private fields, subtypes and
   * stored values still hold. It copies the mapper, which is slow, so make it once.
   */
  public static <T> Serde<T> serde(Class<T> type, ObjectMapper mapper) {
    check(type);
    return JsonSerde.of(type, Objects.requireNonNull(mapper, "mapper"));
  }

  /** As {@link #serde(Class, ObjectMapper)}, for a generic type. */
  public static <T> Serde<T> serde(TypeReference<T> type, ObjectMapper mapper) {
    check(Objects.requireNonNull(type, "type").getType());
    return JsonSerde.of(type.getType(), Objects.requireNonNull(mapper, "mapper"));
  }

  private static void check(Type type) {
    Class<?> raw = TypeFactory.rawClass(Objects.requireNonNull(type, "type"));
    if (List.of(Windowed.class, Message.class).contains(raw)) {
      throw new SemelException(
          "A %s has no JSON form. Map it to a record of your own first."
              .formatted(raw.getSimpleName()));
    }
  }
}
