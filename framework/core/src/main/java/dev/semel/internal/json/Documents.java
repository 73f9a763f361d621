package dev.semel.internal.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonSerializable;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.PropertyMetadata;
import com.fasterxml.jackson.databind.PropertyName;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import com.fasterxml.jackson.databind.ser.BeanSerializerFactory;
import dev.semel.internal.json.direct.DirectJson;
import dev.semel.internal.json.jackson.Purpose;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes values of one declared type: directly if it can, and else through Jackson. Thread-safe.
 *
 * <p>Jackson writes a whole document by its declared type alone, and so drops what a subclass adds.
 * It writes a field by the value's class, and tells the serializer what was declared. So a value
 * that may be or hold a subtype is written as if it were in a field.
 */
final class Documents implements Encoder {
  private final JavaType type;
  private final @Nullable DirectJson direct;
  private final ObjectWriter asDeclared;
  private final ObjectWriter asField;
  private final BeanProperty field;
  private final boolean container;
  private final boolean extensible;
  private final Map<Class<?>, JsonSerializer<Object>> serializers = new ConcurrentHashMap<>();

  Documents(
      JavaType type, Mapping mapping, @Nullable Purpose purpose, @Nullable DirectJson direct) {
    ObjectWriter writer =
        purpose == null ? mapping.mapper.writer() : purpose.of(mapping.mapper.writer());
    boolean typedByAuthor =
        BeanSerializerFactory.instance.createTypeSerializer(writer.getConfig(), type) != null;
    this.type = type;
    this.direct = direct;
    this.asDeclared = writer.forType(type);
    this.asField = writer.forType(InField.class);
    this.field =
        new BeanProperty.Std(PropertyName.NO_NAME, type, null, null, PropertyMetadata.STD_OPTIONAL);
    this.container = !typedByAuthor && (type.isContainerType() || type.isReferenceType());
    this.extensible =
        !typedByAuthor
            && !container
            && !type.isFinal()
            && (mapping.writesFields(type.getRawClass())
                || (mapping.isSealedSequence(type) && mapping.namesSubtypesOf(type)));
  }

  @Override
  public byte[] encode(Object value) throws JsonProcessingException {
    byte[] plain = direct == null ? null : direct.write(value);
    if (plain != null) {
      return plain;
    }
    return container || (extensible && !type.hasRawClass(value.getClass()))
        ? asField.writeValueAsBytes(new InField(value))
        : asDeclared.writeValueAsBytes(value);
  }

  private final class InField extends JsonSerializable.Base {
    private final Object value;

    InField(Object value) {
      this.value = value;
    }

    @Override
    public void serialize(JsonGenerator json, SerializerProvider provider) throws IOException {
      JsonSerializer<Object> serializer = serializers.get(value.getClass());
      if (serializer == null) {
        JavaType actual =
            container ? type : provider.constructSpecializedType(type, value.getClass());
        serializer = provider.findPrimaryPropertySerializer(actual, field);
        serializers.put(value.getClass(), serializer);
      }
      serializer.serialize(value, json, provider);
    }

    @Override
    public void serializeWithType(
        JsonGenerator json, SerializerProvider provider, TypeSerializer unused) throws IOException {
      serialize(json, provider);
    }
  }
}
