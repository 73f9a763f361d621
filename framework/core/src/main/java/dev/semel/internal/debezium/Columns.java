package dev.semel.internal.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.semel.internal.json.JsonSerde;
import dev.semel.internal.key.Texts;
import dev.semel.internal.model.Rejection;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes objects of one type of the columns of a row or a key. */
final class Columns {
  private static final Logger LOG = LoggerFactory.getLogger(Columns.class);
  private static final String ANY = "any";

  private final String topic;
  private final JsonSerde<?> serde;

  /** The kind of value at each path of the type. */
  private final Map<String, String> kinds;

  private final Set<String> fields = new HashSet<>();
  private final Map<String, String> fieldsBySpelling = new HashMap<>();
  private final Set<String> reported = new HashSet<>();

  Columns(String topic, Class<?> type) {
    this.topic = topic;
    this.serde = (JsonSerde<?>) JsonSerde.of(type);
    this.kinds = serde.shape();
    for (String path : kinds.keySet()) {
      if (path.matches("[.][^.\\[{<]+")) {
        fields.add(path.substring(1));
        fieldsBySpelling.put(spellingOf(path.substring(1)), path.substring(1));
      }
    }
  }

  /** Is the same for {@code customer_id} and {@code customerId}. */
  private static String spellingOf(String name) {
    return name.replace("_", "").toLowerCase(Locale.ROOT);
  }

  /** A type without fields takes the value of the one column. */
  Object key(JsonNode columns, JsonNode schema) throws IOException {
    if (!fields.isEmpty()) {
      for (Map.Entry<String, JsonNode> column : columns.properties()) {
        if (fieldFor(column.getKey(), columns) == null) {
          throw new Rejection(
              "its key has the column %s, and the key's type has no such field, so different rows would become one"
                  .formatted(printable(column.getKey())));
        }
      }
      if (columns.size() < fields.size()) {
        throw new Rejection(
            "its key's type has the fields %s, and its key has fewer columns"
                .formatted(new TreeSet<>(fields)));
      }
      return row(columns, schema);
    }
    if (!columns.isObject() || columns.size() != 1) {
      throw new Rejection(
          "its key is not one column. Give the table a record as the type of its keys, with a field for each");
    }
    Map.Entry<String, JsonNode> column = columns.properties().iterator().next();
    return decode(convert(column, schema, ""));
  }

  Object row(JsonNode columns, JsonNode schema) throws IOException {
    ObjectNode row = JsonNodeFactory.instance.objectNode();
    for (Map.Entry<String, JsonNode> column : columns.properties()) {
      String field = fields.isEmpty() ? column.getKey() : fieldFor(column.getKey(), columns);
      if (field != null) {
        row.set(field, convert(column, schema, "." + field));
      }
    }
    if (row.size() < fields.size()) {
      warnOfFieldsWithoutColumns(row);
    }
    return decode(row);
  }

  /** An event from before its column was added rightly lacks it. */
  private void warnOfFieldsWithoutColumns(ObjectNode row) {
    for (String field : fields) {
      if (!row.has(field) && reported.add(field)) {
        LOG.warn(
            "An event of {} has no column for the field {}, which stays null. Check its name.",
            topic,
            field);
      }
    }
  }

  private @Nullable String fieldFor(String column, JsonNode columns) {
    if (fields.contains(column)) {
      return column;
    }
    String alike = fieldsBySpelling.get(spellingOf(column));
    return alike == null || columns.has(alike) ? null : alike;
  }

  private JsonNode convert(Map.Entry<String, JsonNode> column, JsonNode struct, String path)
      throws IOException {
    try {
      ColumnValues.checkAvailable(column.getValue());
      return convert(column.getValue(), ConnectJson.fieldOf(struct, column.getKey()), path);
    } catch (ColumnValues.Unreadable e) {
      throw new Rejection("its column %s %s".formatted(printable(column.getKey()), e.getMessage()));
    }
  }

  private JsonNode convert(JsonNode value, JsonNode schema, String path) throws IOException {
    if (!value.isArray()) {
      return ColumnValues.convert(value, schema, kinds.getOrDefault(path, ANY).replace("!", ""));
    }
    ArrayNode items = JsonNodeFactory.instance.arrayNode();
    for (JsonNode item : value) {
      items.add(convert(item, schema.path("items"), path + "[]"));
    }
    return items;
  }

  private Object decode(JsonNode json) throws IOException {
    return requireNonNull(serde.deserialize("", ConnectJson.MAPPER.writeValueAsBytes(json)));
  }

  private static String printable(String name) {
    return Texts.printable(name.getBytes(UTF_8));
  }
}
