package dev.semel.internal.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.util.RawValue;
import dev.semel.internal.json.JsonSerde;
import dev.semel.internal.state.StateSpec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/** Turns what a query found into something that can be written as JSON. */
public final class Rendering {
  private static final Serde<Object> ANY = JsonSerde.of(Object.class);

  private Rendering() {}

  public static String json(Object rendered) {
    return new String(ANY.serializer().serialize("", rendered), UTF_8);
  }

  /** {@code found} is one value, or a list or a map of them, by the state's kind. */
  public static Object of(StateSpec state, Object found) {
    if (state.kind().single()) {
      return value(state.values(), found);
    }
    if (found instanceof List<?> elements) {
      return elements.stream().map(element -> value(state.values(), element)).toList();
    }
    Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
    for (Map.Entry<?, ?> entry : ((Map<?, ?>) found).entrySet()) {
      Object value = entry.getValue();
      entries.put(name(entry.getKey()), value == null ? null : value(state.values(), value));
    }
    return entries;
  }

  /**
   * The state's own serde knows the author's mapper, and names the members of a sealed type. An
   * object that Jackson cannot write, such as one of Avro's, is shown as its text.
   */
  private static Object value(Serde<?> serde, Object value) {
    String json = jsonOf(serde, value);
    json = json != null ? json : jsonOf(ANY, value);
    return json != null ? new RawValue(json) : value.toString();
  }

  /** A key that has no text is named by its JSON. */
  private static Object name(Object key) {
    String json = jsonOf(ANY, Map.of(key, 0)) == null ? jsonOf(ANY, key) : null;
    return json != null ? json : key;
  }

  /** An aggregate's result need not be of the type that its state has. */
  private static @Nullable String jsonOf(Serde<?> serde, Object value) {
    try {
      return serde instanceof JsonSerde<?> json ? json.textOf(value) : null;
    } catch (SerializationException e) {
      return null;
    }
  }
}
