package dev.semel.internal.json;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import com.fasterxml.jackson.databind.jsontype.impl.AsPropertyTypeSerializer;
import com.fasterxml.jackson.databind.jsontype.impl.TypeIdResolverBase;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import com.fasterxml.jackson.databind.ser.std.EnumSerializer;
import com.fasterxml.jackson.databind.ser.std.JsonValueSerializer;
import com.fasterxml.jackson.databind.util.ClassUtil;
import dev.semel.internal.json.jackson.Forwarder;
import dev.semel.internal.json.jackson.Purpose;
import dev.semel.internal.json.jackson.Subtypes;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes one class with its name wherever a supertype was declared, and {@link SubtypeReader} will
 * take that name. Anywhere else it gives way to Jackson's own serializer.
 */
final class SubtypeWriter extends Forwarder {
  private final Mapping mapping;
  private final Class<?> type;
  private final @Nullable TypeSerializer name;

  private SubtypeWriter(
      JsonSerializer<?> inner, Mapping mapping, Class<?> type, @Nullable TypeSerializer name) {
    super(inner);
    this.mapping = mapping;
    this.type = type;
    this.name = name;
  }

  static final class Installer extends BeanSerializerModifier {
    private static final long serialVersionUID = 1L;
    private final transient Mapping mapping;

    Installer(Mapping mapping) {
      this.mapping = mapping;
    }

    @Override
    public JsonSerializer<?> modifySerializer(
        SerializationConfig config, BeanDescription bean, JsonSerializer<?> standard) {
      Class<?> type = bean.getBeanClass();
      if (ClassUtil.isEnumType(type) && !type.isEnum()) {
        type = type.getSuperclass(); // A constant with a body.
      }
      boolean nameable =
          !ClassUtil.isJDKClass(type) && !type.isAnonymousClass() && !type.isHidden();
      return nameable
              && (Mapping.writesFields(standard)
                  || standard instanceof EnumSerializer
                  || standard instanceof JsonValueSerializer)
          ? new SubtypeWriter(standard, mapping, type, null)
          : standard;
    }
  }

  @Override
  public JsonSerializer<?> forField(
      JsonSerializer<?> standard, BeanProperty field, List<JavaType> declared) {
    JavaType base = declared.get(declared.size() - 1);
    if (base.hasRawClass(type)
        || !base.isTypeOrSuperTypeOf(type)
        || field.getAnnotation(JsonSerialize.class) != null
        || field.getAnnotation(JsonDeserialize.class) != null
        || !mapping.namesSubtypesOf(base)) {
      return standard;
    }
    boolean member = Subtypes.membersOf(base.getRawClass()).containsValue(type);
    return new SubtypeWriter(
        standard,
        mapping,
        type,
        new AsPropertyTypeSerializer(
            new Name(member ? Subtypes.nameOf(type) : type.getName()),
            field,
            member ? Subtypes.MEMBER : Subtypes.SUBCLASS));
  }

  @Override
  public void serialize(Object value, JsonGenerator json, SerializerProvider provider)
      throws IOException {
    if (name == null || Purpose.BARE.holdsIn(provider)) {
      inner.serialize(value, json, provider);
    } else if (name.getPropertyName().equals(Subtypes.MEMBER)) {
      inner.serializeWithType(value, json, provider, name);
    } else {
      boolean before = Subtypes.setInSubclass(provider, true);
      try {
        inner.serializeWithType(value, json, provider, name);
      } finally {
        Subtypes.setInSubclass(provider, before);
      }
    }
  }

  private static final class Name extends TypeIdResolverBase {
    private static final long serialVersionUID = 1L;
    private final String text;

    Name(String text) {
      this.text = text;
    }

    @Override
    public String idFromValue(Object value) {
      return text;
    }

    @Override
    public String idFromValueAndType(Object value, Class<?> type) {
      return text;
    }

    @Override
    public JsonTypeInfo.Id getMechanism() {
      return JsonTypeInfo.Id.CUSTOM;
    }
  }
}
