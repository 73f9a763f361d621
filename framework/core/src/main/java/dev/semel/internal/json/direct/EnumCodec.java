package dev.semel.internal.json.direct;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An enum, by the strings that Jackson writes for its constants and reads back as them. */
final class EnumCodec implements Codec {
  private final Class<?> type;
  private final String[] texts;
  private final Map<String, Object> constants = new HashMap<>();

  private EnumCodec(Class<?> type) {
    this.type = type;
    this.texts = new String[type.getEnumConstants().length];
  }

  static @Nullable EnumCodec of(Class<?> type, ObjectMapper mapper) throws JsonProcessingException {
    EnumCodec codec = new EnumCodec(type);
    for (Object constant : type.getEnumConstants()) {
      JsonNode json = mapper.valueToTree(constant);
      if (!json.isTextual() || !constant.equals(mapper.treeToValue(json, type))) {
        return null;
      }
      codec.texts[((Enum<?>) constant).ordinal()] = json.textValue();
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
    return type.isInstance(value) && out.putString(texts[((Enum<?>) value).ordinal()]);
  }
}
