package dev.semel.internal.json.jackson;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import com.fasterxml.jackson.databind.ser.ContextualSerializer;
import com.fasterxml.jackson.databind.ser.ResolvableSerializer;
import com.fasterxml.jackson.databind.util.NameTransformer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One of Jackson's serializers, for a subclass that writes by what its field is declared as. */
public abstract class Forwarder extends JsonSerializer<Object>
    implements ContextualSerializer, ResolvableSerializer {
  public final JsonSerializer<Object> inner;

  @SuppressWarnings("unchecked") // Jackson gives this one only what it would have given the other.
  public Forwarder(JsonSerializer<?> inner) {
    this.inner = (JsonSerializer<Object>) inner;
  }

  /**
   * Returns the serializer for one field.
   *
   * @param declared the field's type, then that of its elements, and of theirs
   */
  public abstract JsonSerializer<?> forField(
      JsonSerializer<?> standard, BeanProperty field, List<JavaType> declared);

  @Override
  public final JsonSerializer<?> createContextual(
      SerializerProvider provider, @Nullable BeanProperty field) throws JsonMappingException {
    JsonSerializer<?> standard = provider.handleSecondaryContextualization(inner, field);
    if (field == null) {
      return standard;
    }
    List<JavaType> declared = new ArrayList<>();
    for (JavaType type = field.getType();
        type != null && !declared.contains(type);
        type = type.getContentType()) {
      declared.add(type);
    }
    return forField(standard, field, declared);
  }

  @Override
  public final void resolve(SerializerProvider provider) throws JsonMappingException {
    if (inner instanceof ResolvableSerializer resolvable) {
      resolvable.resolve(provider);
    }
  }

  @Override
  public void serialize(Object value, JsonGenerator json, SerializerProvider provider)
      throws IOException {
    inner.serialize(value, json, provider);
  }

  @Override
  public final void serializeWithType(
      Object value, JsonGenerator json, SerializerProvider provider, TypeSerializer authors)
      throws IOException {
    inner.serializeWithType(value, json, provider, authors);
  }

  @Override
  public final JsonSerializer<Object> unwrappingSerializer(NameTransformer names) {
    return inner.unwrappingSerializer(names);
  }

  @Override
  public final boolean isEmpty(SerializerProvider provider, Object value) {
    return inner.isEmpty(provider, value);
  }

  @Override
  public final boolean usesObjectId() {
    return inner.usesObjectId();
  }

  @Override
  public final Class<Object> handledType() {
    return inner.handledType();
  }
}
