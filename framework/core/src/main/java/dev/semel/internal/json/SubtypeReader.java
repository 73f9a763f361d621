package dev.semel.internal.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.JsonParserSequence;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.deser.AbstractDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.util.ClassUtil;
import com.fasterxml.jackson.databind.util.TokenBuffer;
import dev.semel.internal.json.jackson.Interceptor;
import dev.semel.internal.json.jackson.Subtypes;
import dev.semel.internal.json.jackson.Unreadable;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Reads the values of one declared type as the {@link Subtypes} that they name. Thread-safe. */
final class SubtypeReader implements Interceptor.Around {
  private final JavaType declared;

  /** Whether a value must name its type. If it need not, it names it first or not at all. */
  private final boolean required;

  private final Map<String, JsonDeserializer<Object>> readers = new ConcurrentHashMap<>();

  private SubtypeReader(JavaType declared, boolean required) {
    this.declared = declared;
    this.required = required;
  }

  /** Leaves a type alone if its author has said how to read its subtypes. */
  static final class Installer extends BeanDeserializerModifier {
    private static final long serialVersionUID = 1L;

    @Override
    public JsonDeserializer<?> modifyDeserializer(
        DeserializationConfig config, BeanDescription bean, JsonDeserializer<?> standard) {
      boolean isAbstract = standard instanceof AbstractDeserializer;
      boolean byFields =
          GetterFills.beneath(standard) instanceof BeanDeserializer reader
              && !reader.getValueInstantiator().canCreateUsingDelegate()
              && !ClassUtil.isNonStaticInnerClass(bean.getBeanClass());
      return (isAbstract || byFields)
              && Subtypes.mayHaveAny(bean.getBeanClass())
              && standard.getObjectIdReader() == null
              && config
                      .getAnnotationIntrospector()
                      .findTypeResolver(config, bean.getClassInfo(), bean.getType())
                  == null
          ? new Interceptor(standard, new SubtypeReader(bean.getType(), isAbstract))
          : standard;
    }
  }

  /** Returns whether a deserializer takes the names of the subtypes of {@code type}. */
  static boolean reads(@Nullable JsonDeserializer<?> deserializer, JavaType type) {
    return deserializer instanceof Interceptor outer
        && outer.around instanceof SubtypeReader reader
        && reader.declared.hasRawClass(type.getRawClass());
  }

  @Override
  public @Nullable Object read(
      JsonDeserializer<?> inner, JsonParser parser, DeserializationContext context)
      throws IOException {
    if (required && parser.isExpectedStartArrayToken()) {
      return readPair(parser, context);
    }
    if (parser.isExpectedStartObjectToken()) {
      parser.nextToken();
    }
    TokenBuffer before = null;
    for (; parser.hasToken(JsonToken.FIELD_NAME); parser.nextToken()) {
      String field = parser.currentName();
      boolean member = field.equals(Subtypes.MEMBER) && declared.getRawClass().isSealed();
      if (member || field.equals(Subtypes.SUBCLASS)) {
        JsonDeserializer<Object> reader = readerOf(parser.nextTextValue(), parser, context);
        JsonParser rest = parser;
        if (before != null) {
          parser.clearCurrentToken();
          rest = JsonParserSequence.createFlattened(false, before.asParser(parser), parser);
        }
        rest.nextToken();
        return reader.deserialize(rest, context);
      }
      if (!required) {
        break;
      }
      before = before == null ? context.bufferForInputBuffering(parser) : before;
      before.copyCurrentStructure(parser);
    }
    if (required) {
      throw unnamed(parser);
    }
    return inner.deserialize(parser, context);
  }

  /** A value that is no JSON object, such as an enum's, stands in an array behind its type. */
  private Object readPair(JsonParser parser, DeserializationContext context) throws IOException {
    JsonDeserializer<Object> reader = readerOf(parser.nextTextValue(), parser, context);
    parser.nextToken();
    Object value = reader.deserialize(parser, context);
    if (parser.nextToken() != JsonToken.END_ARRAY) {
      throw unnamed(parser);
    }
    return value;
  }

  private JsonDeserializer<Object> readerOf(
      @Nullable String name, JsonParser parser, DeserializationContext context) throws IOException {
    if (name == null) {
      throw unnamed(parser);
    }
    JsonDeserializer<Object> reader = readers.get(name);
    if (reader == null) {
      Class<?> subtype = subtypeNamed(name);
      if (subtype == null) {
        throw new Unreadable(
            parser,
            "names a type that is no subtype of %s. If a class was renamed or removed, bring it back"
                .formatted(declared.getRawClass().getSimpleName()));
      }
      reader =
          context.findContextualValueDeserializer(
              context.constructSpecializedType(declared, subtype), null);
      if (!Subtypes.membersOf(declared.getRawClass()).containsValue(subtype)) {
        reader = new Interceptor(reader, SubtypeReader::readSubclass);
      }
      readers.put(name, reader);
    }
    return reader;
  }

  private static @Nullable Object readSubclass(
      JsonDeserializer<?> inner, JsonParser parser, DeserializationContext context)
      throws IOException {
    boolean before = Subtypes.setInSubclass(context, true);
    try {
      return inner.deserialize(parser, context);
    } finally {
      Subtypes.setInSubclass(context, before);
    }
  }

  /** The name comes from outside, so no code of its class runs unless it is a subtype. */
  private @Nullable Class<?> subtypeNamed(String name) {
    Class<?> base = declared.getRawClass();
    Class<?> member = Subtypes.membersOf(base).get(name);
    if (member != null) {
      return member;
    }
    try {
      Class<?> named = Class.forName(name, /* initialize= */ false, base.getClassLoader());
      return named != base && base.isAssignableFrom(named) && !Subtypes.isAbstract(named)
          ? named
          : null;
    } catch (ClassNotFoundException | LinkageError e) {
      return null;
    }
  }

  private Unreadable unnamed(JsonParser parser) {
    Class<?> base = declared.getRawClass();
    return new Unreadable(
        parser,
        "does not say in \"%s\" which %s it is. If it says so in another way, annotate %2$s with @JsonTypeInfo"
            .formatted(
                base.isSealed() ? Subtypes.MEMBER : Subtypes.SUBCLASS, base.getSimpleName()));
  }
}
