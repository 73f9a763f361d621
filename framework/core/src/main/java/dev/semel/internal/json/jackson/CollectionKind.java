package dev.semel.internal.json.jackson;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import com.fasterxml.jackson.databind.type.CollectionType;
import com.fasterxml.jackson.databind.type.MapType;
import com.fasterxml.jackson.databind.util.ClassUtil;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.Spliterator;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The sets and maps that behave in a way which a plain {@code Collection}, {@code Set} or {@code
 * Map} does not declare. Where Semel stores one in such a field, it wraps it in its kind, in the
 * brackets that the value itself never has: {@code {"TreeSet":[1]}} and {@code ["TreeMap",{}]}.
 */
public enum CollectionKind {
  SET("HashSet", Set.class, key -> new HashSet<>()),
  LINKED_SET("LinkedHashSet", LinkedHashSet.class, key -> new LinkedHashSet<>()),
  SORTED_SET("TreeSet", SortedSet.class, key -> new TreeSet<>()),
  ENUM_SET("EnumSet", EnumSet.class, CollectionKind::enumSet),
  SORTED_MAP("TreeMap", SortedMap.class, key -> new TreeMap<>()),
  ENUM_MAP("EnumMap", EnumMap.class, CollectionKind::enumMap);

  private static final Set<Class<?>> PLAIN = Set.of(Collection.class, Set.class, Map.class);
  private static final Class<?> IMMUTABLE = Set.of().getClass().getNestHost();

  private final String label;

  /** A field of this type reads back as this kind. */
  final Class<?> declaredBy;

  /** Takes the declared class of the elements or keys. */
  @SuppressWarnings("ImmutableEnumChecker") // A constructor.
  private final Function<Class<?>, Object> empty;

  CollectionKind(String label, Class<?> declaredBy, Function<Class<?>, Object> empty) {
    this.label = label;
    this.declaredBy = declaredBy;
    this.empty = empty;
  }

  /** Where only an interface of the enum is declared, a tree has the same order. */
  @SuppressWarnings({"unchecked", "rawtypes"}) // The class is an enum's.
  private static Object enumSet(Class<?> element) {
    return element.isEnum() ? EnumSet.noneOf((Class) element) : new TreeSet<>();
  }

  @SuppressWarnings({"unchecked", "rawtypes"}) // The class is an enum's.
  private static Object enumMap(Class<?> key) {
    return key.isEnum() ? new EnumMap(key) : new TreeMap<>();
  }

  public static @Nullable CollectionKind of(Object value) {
    if (value instanceof EnumSet) {
      return ENUM_SET;
    }
    if (value instanceof Set<?> set) {
      if (isImmutable(set)) {
        return SET; // On JDK 25, one with a single element says that it has an order.
      }
      return set instanceof SortedSet
          ? SORTED_SET
          : set.spliterator().hasCharacteristics(Spliterator.ORDERED) ? LINKED_SET : SET;
    }
    return value instanceof SortedMap ? SORTED_MAP : value instanceof EnumMap ? ENUM_MAP : null;
  }

  /** Returns whether it is of those that {@code Set.of}, {@code Map.of} and their like make. */
  public static boolean isImmutable(Object value) {
    return value.getClass().getNestHost() == IMMUTABLE;
  }

  /** A view of an {@code EnumSet} has its order, and does not say so. */
  private static boolean mayViewEnumSet(Object value) {
    return value.getClass().getNestHost() == Collections.class
        && value instanceof Set<?> set
        && set.size() > 1
        && set.iterator().next() instanceof Enum;
  }

  /** Returns null for the natural order too. */
  public static @Nullable Comparator<?> comparatorOf(Object value) {
    Comparator<?> comparator =
        value instanceof SortedSet<?> set
            ? set.comparator()
            : value instanceof SortedMap<?, ?> map ? map.comparator() : null;
    return Comparator.naturalOrder().equals(comparator) ? null : comparator;
  }

  public static final class Writers extends BeanSerializerModifier {
    private static final long serialVersionUID = 1L;

    @Override
    public JsonSerializer<?> modifyCollectionSerializer(
        SerializationConfig config,
        CollectionType type,
        BeanDescription bean,
        JsonSerializer<?> standard) {
      return type.isTypeOrSubTypeOf(List.class) && ClassUtil.isJDKClass(type.getRawClass())
          ? standard
          : new Writer(standard, List.of());
    }

    @Override
    public JsonSerializer<?> modifyMapSerializer(
        SerializationConfig config,
        MapType type,
        BeanDescription bean,
        JsonSerializer<?> standard) {
      return new Writer(standard, List.of());
    }
  }

  private static final class Writer extends Forwarder {
    private final List<JavaType> declared;

    Writer(JsonSerializer<?> inner, List<JavaType> declared) {
      super(inner);
      this.declared = declared;
    }

    @Override
    public JsonSerializer<?> forField(
        JsonSerializer<?> standard, BeanProperty field, List<JavaType> types) {
      return new Writer(standard, types.stream().filter(JavaType::isContainerType).toList());
    }

    @Override
    public void serialize(Object value, JsonGenerator json, SerializerProvider provider)
        throws IOException {
      CollectionKind own = of(value);
      CollectionKind kind = own == SET && mayViewEnumSet(value) ? LINKED_SET : own;
      Class<?> place = kind == null ? Map.class : declaredAt(json.getOutputContext());
      boolean natural = comparatorOf(value) == null && place.isInstance(value);
      boolean comesBack = natural && (kind == null || kind.declaredBy.isAssignableFrom(place));
      boolean wrapped = natural && !comesBack && PLAIN.contains(place);
      // In a class with no type parameters, such as a map's keys, Jackson forgets the elements'
      // own.
      boolean ordinary =
          ClassUtil.isJDKClass(value.getClass())
              && value.getClass().getTypeParameters().length > 0
              && !(value instanceof IdentityHashMap);
      if (Purpose.UNCHECKED.holdsIn(provider) && !(ordinary && (comesBack || wrapped))) {
        throw JsonMappingException.from(json, "its type does not show that it reads back");
      }
      if (kind != null && wrapped) {
        wrap(kind, value, json, provider);
      } else {
        inner.serialize(value, json, provider);
      }
    }

    /** In a field such as a map of maps, the containers around a value tell which level it is. */
    private Class<?> declaredAt(JsonStreamContext place) {
      int level = 0;
      for (JsonStreamContext outer = place; outer != null; outer = outer.getParent()) {
        Object around = outer.getCurrentValue();
        if (around instanceof Map || around instanceof Collection || around instanceof Object[]) {
          level++;
        } else if (around != null) {
          break;
        }
      }
      return level < declared.size() ? declared.get(level).getRawClass() : Object.class;
    }

    private void wrap(
        CollectionKind kind, Object value, JsonGenerator json, SerializerProvider provider)
        throws IOException {
      if (value instanceof Map) {
        json.writeStartArray();
        json.writeString(kind.label);
        inner.serialize(value, json, provider);
        json.writeEndArray();
      } else {
        json.writeStartObject();
        json.writeFieldName(kind.label);
        inner.serialize(value, json, provider);
        json.writeEndObject();
      }
    }
  }

  /** The types here are those that Jackson has chosen for the plain interfaces. */
  public static final class Readers extends BeanDeserializerModifier {
    private static final long serialVersionUID = 1L;

    @Override
    public JsonDeserializer<?> modifyCollectionDeserializer(
        DeserializationConfig config,
        CollectionType type,
        BeanDescription bean,
        JsonDeserializer<?> standard) {
      if (!type.hasRawClass(HashSet.class) && !type.hasRawClass(ArrayList.class)) {
        return standard;
      }
      return new Interceptor(
          standard,
          (inner, parser, context) ->
              parser.isExpectedStartObjectToken()
                  ? unwrap(parser.nextFieldName(), type.getContentType(), inner, parser, context)
                  : inner.deserialize(parser, context));
    }

    @Override
    public JsonDeserializer<?> modifyMapDeserializer(
        DeserializationConfig config,
        MapType type,
        BeanDescription bean,
        JsonDeserializer<?> standard) {
      if (!type.hasRawClass(LinkedHashMap.class)) {
        return standard;
      }
      return new Interceptor(
          standard,
          (inner, parser, context) ->
              parser.hasToken(JsonToken.START_ARRAY)
                  ? unwrap(parser.nextTextValue(), type.getKeyType(), inner, parser, context)
                  : inner.deserialize(parser, context));
    }

    @SuppressWarnings("unchecked") // It fills any collection, or any map.
    private static Object unwrap(
        @Nullable String label,
        JavaType key,
        JsonDeserializer<?> inner,
        JsonParser parser,
        DeserializationContext context)
        throws IOException {
      for (CollectionKind kind : values()) {
        if (kind.label.equals(label)) {
          parser.nextToken();
          Object value =
              ((JsonDeserializer<Object>) inner)
                  .deserialize(parser, context, kind.empty.apply(key.getRawClass()));
          parser.nextToken();
          return value;
        }
      }
      throw new Unreadable(parser, "is not a valid " + inner.handledType().getSimpleName());
    }
  }
}
