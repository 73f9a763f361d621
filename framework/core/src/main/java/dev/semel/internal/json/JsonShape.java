package dev.semel.internal.json;

import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.introspect.AnnotatedField;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import com.fasterxml.jackson.databind.util.ClassUtil;
import dev.semel.internal.json.jackson.Subtypes;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Describes the JSON of a type by the kind of value at each path, which is empty for the whole. A
 * kind ends in {@code !} if the field cannot be missing. Class names play no part, so they may
 * change, but for the subtypes that a type lists, which stand as {@code <Name>}.
 */
final class JsonShape {
  private static final int MAX_PATHS = 500;

  /** In the order of the fields, on which the bytes of a key depend. */
  private final Map<String, String> kinds = new LinkedHashMap<>();

  private final Set<JavaType> enclosing = new HashSet<>();

  private final Mapping mapping;

  /** Private fields and subtypes. They come last, and crowd out no other path. */
  private final Queue<Runnable> additions = new ArrayDeque<>();

  private JsonShape(Mapping mapping) {
    this.mapping = mapping;
  }

  /** Without {@code additions} it has only what Jackson itself would write. */
  static Map<String, String> of(JavaType type, Mapping mapping, boolean additions) {
    JsonShape shape = new JsonShape(mapping);
    shape.add("", type);
    while (additions && !shape.additions.isEmpty()) {
      shape.additions.remove().run();
    }
    return shape.kinds;
  }

  private void addLater(String path, JavaType type) {
    Set<JavaType> around = Set.copyOf(enclosing);
    additions.add(
        () -> {
          enclosing.addAll(around);
          if (!kinds.containsKey(path)) {
            add(path, type);
            kinds.computeIfPresent(path, (same, kind) -> kind.replace("!", ""));
          }
          enclosing.clear();
        });
  }

  private void add(String path, JavaType type) {
    String plain = plainKind(type);
    if (plain != null) {
      kinds.put(path, plain + (type.isPrimitive() ? "!" : ""));
    } else if (type.isReferenceType()) {
      add(path, type.getContentType());
    } else if (type.isContainerType()) {
      kinds.put(path, type.isMapLikeType() ? "map" : "list");
      add(path + "[]", type.getContentType());
      if (type.isMapLikeType()) {
        add(path + "{}", type.getKeyType());
      }
    } else if (kinds.size() > MAX_PATHS || !enclosing.add(type)) {
      kinds.put(path, "object");
    } else {
      kinds.put(path, "object");
      for (BeanPropertyDefinition property :
          mapping.mapper.getDeserializationConfig().introspect(type).findProperties()) {
        if (property.couldDeserialize()) {
          add(path + "." + property.getName(), property.getPrimaryType());
        }
      }
      for (Map.Entry<String, AnnotatedField> field : mapping.fieldsOf(type).unseen()) {
        addLater(path + "." + field.getKey(), field.getValue().getType());
      }
      if (type.getRawClass().isSealed() && mapping.namesSubtypesOf(type)) {
        Subtypes.membersOf(type.getRawClass())
            .forEach(
                (name, member) ->
                    addLater(path + "<" + name + ">", mapping.memberOf(type, member)));
      }
      addDeclaredSubtypes(path, type);
      enclosing.remove(type);
    }
  }

  /** Those that the author has listed for {@code @JsonTypeInfo}. */
  private void addDeclaredSubtypes(String path, JavaType type) {
    DeserializationConfig config = mapping.mapper.getDeserializationConfig();
    for (NamedType subtype :
        config
            .getSubtypeResolver()
            .collectAndResolveSubtypesByTypeId(config, config.introspect(type).getClassInfo())) {
      Class<?> raw = subtype.getType();
      if (!type.hasRawClass(raw) && type.isTypeOrSuperTypeOf(raw)) {
        String name = subtype.hasName() ? subtype.getName() : raw.getSimpleName();
        addLater(path + "<" + name + ">", mapping.memberOf(type, raw));
      }
    }
  }

  private static @Nullable String plainKind(JavaType type) {
    Class<?> raw =
        type.isPrimitive() ? ClassUtil.wrapperType(type.getRawClass()) : type.getRawClass();
    if (raw == Integer.class) {
      return "int";
    }
    if (List.of(Byte.class, Short.class, Long.class, Float.class, Boolean.class).contains(raw)) {
      return raw.getSimpleName().toLowerCase(Locale.ROOT);
    }
    if (Number.class.isAssignableFrom(raw)) {
      return raw == Double.class ? "number" : "decimal";
    }
    if (type.isEnumType()) {
      return Arrays.stream(raw.getEnumConstants())
          .map(constant -> ((Enum<?>) constant).name())
          .sorted()
          .collect(Collectors.joining("|", "enum ", ""));
    }
    if (raw == String.class) {
      return "text";
    }
    if (raw == Object.class || JsonNode.class.isAssignableFrom(raw)) {
      return "any";
    }
    return raw.getName().startsWith("java.") && !type.isContainerType() && !type.isReferenceType()
        ? raw.getSimpleName()
        : null;
  }
}
