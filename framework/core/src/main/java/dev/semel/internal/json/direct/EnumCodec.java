package dev.semel.internal.json.direct;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An enum, by the strings that Jackson writes for its constants and reads back as them. */
final class EnumCodec implements Codec {
  private final IdentityHashMap<Object, String> texts = new IdentityHashMap<>();
  private final Map<String, Object> constants = new HashMap<>();

  private EnumCodec() {}

  static @Nullable EnumCodec of(Class<?> type, ObjectMapper mapper) throws JsonProcessingException {
    EnumCodec codec = new EnumCodec();
    for (Object constant : type.getEnumConstants()) {
      JsonNode json = mapper.valueToTree(constant);
      // Jackson escapes a surrogate pair in a string, but not in a constant's name.
      if (!json.isTextual()
          || !constant.equals(mapper.treeToValue(json, type))
          || !Arrays.equals(mapper.writeValueAsBytes(constant), mapper.writeValueAsBytes(json))) {
        return null;
      }
      codec.texts.put(constant, json.textValue());
      codec.constants.put(json.textValue(), constant);
    }
    return codec;
  }

  @Override
  public @Nullable Object read(Scanner in) {
    return constants.get(in.readString());
  }

  @Override
  public boolean write(Object value, Output out) {
    String text = texts.get(value);
    return text != null && out.putString(text);
  }
}
