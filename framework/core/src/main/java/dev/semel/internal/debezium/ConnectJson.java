package dev.semel.internal.debezium;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.util.Arrays;

/** Reads what Kafka Connect's JSON converter writes: a payload alone, or one with its schema. */
final class ConnectJson {
  static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  /** Without a schema, that is a missing node, and its hash is 0. */
  record Document(JsonNode schema, int schemaHash, JsonNode payload) {}

  /** All before the last payload. A schema is most of a record, and seldom changes. */
  private byte[] prefix = {};

  private JsonNode schema = MissingNode.getInstance();
  private int schemaHash;

  Document read(byte[] json) throws IOException {
    if (prefix.length > 0
        && json.length > prefix.length
        && Arrays.equals(json, 0, prefix.length, prefix, 0, prefix.length)) {
      return new Document(
          schema, schemaHash, MAPPER.readTree(json, prefix.length, json.length - prefix.length));
    }
    JsonNode whole = MAPPER.readTree(json);
    if (whole.size() != 2 || !whole.has("schema") || !whole.has("payload")) {
      return new Document(MissingNode.getInstance(), 0, whole);
    }
    schema = whole.path("schema");
    schemaHash = schema.toString().hashCode();
    prefix = Arrays.copyOf(json, whole.path("payload").isObject() ? startOfPayload(json) : 0);
    return new Document(schema, schemaHash, whole.path("payload"));
  }

  /** Returns 0 unless the schema comes first. */
  private static int startOfPayload(byte[] json) throws IOException {
    try (JsonParser parser = MAPPER.createParser(json)) {
      parser.nextToken();
      if (!"schema".equals(parser.nextFieldName())) {
        return 0;
      }
      parser.nextToken();
      parser.skipChildren();
      parser.nextToken();
      parser.nextToken();
      return Math.max(0, Math.toIntExact(parser.currentTokenLocation().getByteOffset()));
    }
  }

  /** Returns the schema of a struct's field, or a missing node. */
  static JsonNode fieldOf(JsonNode struct, String name) {
    for (JsonNode field : struct.path("fields")) {
      if (field.path("field").asText().equals(name)) {
        return field;
      }
    }
    return MissingNode.getInstance();
  }
}
