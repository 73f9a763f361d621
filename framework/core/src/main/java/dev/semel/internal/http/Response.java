package dev.semel.internal.http;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.json.JsonSerde;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One reply. */
@SuppressWarnings("ArrayRecordComponent") // No one compares them.
record Response(int status, String type, byte[] body) {
  static Response json(Object value) {
    return json(200, value);
  }

  static Response json(int status, Object value) {
    return new Response(
        status,
        "application/json",
        requireNonNull(JsonSerde.of(Object.class).serializer().serialize("", value)));
  }

  static Response error(int status, @Nullable String message) {
    return json(status, Map.of("error", String.valueOf(message)));
  }
}
