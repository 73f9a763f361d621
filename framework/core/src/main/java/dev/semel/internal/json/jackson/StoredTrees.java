package dev.semel.internal.json.jackson;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import com.fasterxml.jackson.databind.node.NumericNode;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import com.fasterxml.jackson.databind.ser.std.SerializableSerializer;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Refuses to store a {@code JsonNode} with a node that JSON has no form for. */
public final class StoredTrees extends BeanSerializerModifier {
  private static final long serialVersionUID = 1L;

  @Override
  public JsonSerializer<?> modifySerializer(
      SerializationConfig config, BeanDescription bean, JsonSerializer<?> standard) {
    return standard instanceof SerializableSerializer
            && bean.getType().isTypeOrSubTypeOf(JsonNode.class)
        ? new Writer()
        : standard;
  }

  /** Looks at a tree once it is written, which has shown that its depth is within the limit. */
  private static final class Writer extends JsonSerializer<JsonNode> {
    @Override
    public void serialize(JsonNode tree, JsonGenerator json, SerializerProvider provider)
        throws IOException {
      tree.serialize(json, provider);
      check(tree, json);
    }

    @Override
    public void serializeWithType(
        JsonNode tree, JsonGenerator json, SerializerProvider provider, TypeSerializer authors)
        throws IOException {
      tree.serializeWithType(json, provider, authors);
      check(tree, json);
    }

    @Override
    public boolean isEmpty(SerializerProvider provider, JsonNode tree) {
      return tree.isEmpty(provider);
    }
  }

  private static void check(JsonNode node, JsonGenerator json) throws JsonMappingException {
    if (node.isContainerNode()) {
      for (JsonNode child : node) {
        check(child, json);
      }
      return;
    }
    String loss = lossOf(node);
    if (loss != null) {
      throw JsonMappingException.from(json, "a JsonNode holds " + loss);
    }
  }

  private static @Nullable String lossOf(JsonNode leaf) {
    return switch (leaf.getNodeType()) {
      case NUMBER ->
          leaf instanceof NumericNode number && number.isNaN()
              ? "a NaN or an infinity, which would read back as text. Put null or text in its place, or declare a double"
              : null;
      case BINARY ->
          "binary data, which would read back as text. Put it in as Base64, or declare a byte[]";
      case POJO ->
          "a Java object, which would read back as a tree. Convert it with ObjectMapper.valueToTree";
      case MISSING -> "a missing node, which would read back as null. Put null in its place";
      default -> null;
    };
  }
}
