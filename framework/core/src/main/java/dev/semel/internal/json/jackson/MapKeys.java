package dev.semel.internal.json.jackson;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import com.fasterxml.jackson.databind.ser.std.StdKeySerializers;
import com.fasterxml.jackson.databind.util.ClassUtil;
import java.io.IOException;

/** Refuses a map's key that would be written as its class and its hash, with none of its data. */
public final class MapKeys extends BeanSerializerModifier {
  private static final long serialVersionUID = 1L;

  @Override
  public JsonSerializer<?> modifyKeySerializer(
      SerializationConfig config, JavaType type, BeanDescription bean, JsonSerializer<?> standard) {
    if (!(standard instanceof StdKeySerializers.Default byText)
        || ClassUtil.isJDKClass(type.getRawClass())) {
      return standard;
    }
    return new JsonSerializer<>() {
      @Override
      public void serialize(Object key, JsonGenerator json, SerializerProvider provider)
          throws IOException {
        if (key.toString()
            .equals(key.getClass().getName() + "@" + Integer.toHexString(key.hashCode()))) {
          throw JsonMappingException.from(
              json,
              "a key of the type %s has no text. Give it a toString, or key the map by a string"
                  .formatted(key.getClass().getSimpleName()));
        }
        byText.serialize(key, json, provider);
      }
    };
  }
}
