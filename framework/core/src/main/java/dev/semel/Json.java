package dev.semel;

import dev.semel.internal.json.JsonSerde;
import dev.semel.window.Windowed;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.serialization.Serde;

/**
 * A strict JSON serde, made for records. It is built on Jackson and honours its annotations.
 *
 * <p>These are errors: a missing or null primitive, a fraction or an empty string for an integer, a
 * number out of range, text after the value, the document {@code null}, empty input, and nesting
 * deeper than 200. Unknown fields are ignored, a missing reference is null, and {@code "15"} reads
 * as a number. Types of {@code java.time} are ISO-8601 strings. A null, which Kafka calls a
 * tombstone, stays null both ways. Error messages name the field and never quote a value.
 */
public final class Json {
  private Json() {}

  /** Returns the serde for {@code type}. It is thread-safe, and needs no closing. */
  public static <T> Serde<T> serde(Class<T> type) {
    if (List.of(Windowed.class, Message.class).contains(Objects.requireNonNull(type, "type"))) {
      throw new SemelException(
          "A %s has no JSON form. Map it to a record of your own first."
              .formatted(type.getSimpleName()));
    }
    return JsonSerde.of(type);
  }
}
