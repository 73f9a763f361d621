package dev.semel.internal.key;

import com.fasterxml.jackson.databind.JsonNode;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.InetAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Currency;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a decoded key holds, however it was written. It goes by the key's fields and not by its
 * {@code equals} and {@code hashCode}, which a class may lack, and which differ between processes.
 * Digests of both texts are stored, so neither can change.
 *
 * @param text the same for equal keys. Fields, sets and maps are sorted in it
 * @param shape the text without its numbers and strings, so the same for keys that one writer lays
 *     out alike; null if no other key is sure to be
 * @param unordered whether it holds a set or a map whose type fixes no order
 * @param classes whether it holds an object that is no record, whose fields may be more than data
 */
record KeyForm(String text, @Nullable String shape, boolean unordered, boolean classes) {
  private static final int MAX_DEPTH = 16;
  private static final int MAX_OBJECTS = 4_096;

  /** Each generic record refers to one of these, which has caches that fill as it is used. */
  private static final String AVRO_SCHEMA = "org.apache.avro.Schema$";

  /** Their {@code toString} says all that they hold. */
  private static final List<Class<?>> TEXTUAL =
      List.of(
          CharSequence.class,
          Character.class,
          UUID.class,
          TemporalAccessor.class,
          TemporalAmount.class,
          ZoneId.class,
          URI.class,
          Locale.class,
          Currency.class,
          InetAddress.class,
          OptionalInt.class,
          OptionalLong.class,
          OptionalDouble.class);

  /**
   * Classes are not named, so that one can be renamed, unless they may be one of several subtypes.
   */
  private record Members(String subtype, List<Field> fields) {}

  private static final ClassValue<Optional<Members>> MEMBERS =
      new ClassValue<>() {
        @Override
        protected Optional<Members> computeValue(Class<?> type) {
          return membersOf(type);
        }
      };

  /** Returns null for a key that cannot be looked into. */
  static @Nullable KeyForm of(Object key) {
    Walk walk = new Walk();
    Part part = walk.of(key, 0);
    return walk.failed
        ? null
        : new KeyForm(part.text, walk.mixed ? null : part.shape, walk.unordered, walk.classes);
  }

  /** Returns whether two keys are equal, or cannot be told apart. */
  static boolean same(Object one, @Nullable Object other) {
    if (other == null || Objects.deepEquals(one, other)) {
      return other != null;
    }
    KeyForm first = of(one);
    KeyForm second = of(other);
    return first == null || second == null || first.text.equals(second.text);
  }

  private static Optional<Members> membersOf(Class<?> type) {
    List<Field> fields = new ArrayList<>();
    boolean subtype = Stream.of(type.getInterfaces()).anyMatch(face -> !ofTheJdk(face));
    for (Class<?> at = type; at != Object.class && at != Record.class; at = at.getSuperclass()) {
      if (ofTheJdk(at)) {
        return Optional.empty();
      }
      subtype |= at != type;
      for (Field field : at.getDeclaredFields()) {
        if (!field.isSynthetic()
            && (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0) {
          if (!field.trySetAccessible()) {
            return Optional.empty();
          }
          fields.add(field);
        }
      }
    }
    fields.sort(Comparator.comparing(Field::getName));
    return Optional.of(new Members(subtype ? type.getSimpleName() : "", fields));
  }

  private static String fullNameOf(Object schema) {
    try {
      return String.valueOf(
          Class.forName("org.apache.avro.Schema", false, schema.getClass().getClassLoader())
              .getMethod("getFullName")
              .invoke(schema));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Every schema of Avro has a full name", e);
    }
  }

  private static boolean ofTheJdk(Class<?> type) {
    return type.getName().startsWith("java.");
  }

  private record Part(String text, String shape) {}

  private static final class Walk {
    private static final Part NULL = new Part("null", "null");

    boolean failed;
    boolean mixed;
    boolean unordered;
    boolean classes;
    private int objects;

    Part of(@Nullable Object value, int depth) {
      failed |= depth > MAX_DEPTH;
      if (value == null || failed) {
        return NULL;
      }
      Part leaf = leafOf(value);
      if (leaf != null) {
        return leaf;
      }
      if (value instanceof Optional<?> optional) {
        return of(optional.orElse(null), depth + 1);
      }
      if (value instanceof JsonNode node) {
        return ofNode(node, depth);
      }
      if (value instanceof Map<?, ?> map) {
        unordered |= !(map instanceof SortedMap || map instanceof EnumMap);
        return ofEntries(map.entrySet(), depth);
      }
      if (value instanceof Set<?> set) {
        unordered |= !(set instanceof SortedSet || set instanceof EnumSet);
        List<Part> parts = each(set, depth);
        mixed |= parts.stream().anyMatch(part -> !part.shape.equals(parts.get(0).shape));
        parts.sort(Comparator.comparing(Part::text));
        return join("[", parts, "]");
      }
      if (value instanceof Collection<?> list) {
        return join("[", each(list, depth), "]");
      }
      if (value.getClass().isArray()) {
        List<Part> parts = new ArrayList<>();
        for (int i = 0; i < Array.getLength(value); i++) {
          parts.add(of(Array.get(value, i), depth + 1));
        }
        return join("[", parts, "]");
      }
      return ofFields(value, depth);
    }

    private @Nullable Part leafOf(Object value) {
      if (value instanceof String text) {
        return quoted(text);
      }
      if (value instanceof Boolean || (value instanceof Number && ofTheJdk(value.getClass()))) {
        String text = value.toString();
        // JSON has these as strings.
        return text.endsWith("NaN") || text.endsWith("Infinity")
            ? quoted(text)
            : new Part(text, "#");
      }
      if (value instanceof Enum<?> constant) {
        // Each constant may have a JSON form of its own.
        return new Part(quoted(constant.name()).text, constant.name());
      }
      if (value.getClass().getName().startsWith(AVRO_SCHEMA)) {
        return new Part(fullNameOf(value), "schema");
      }
      if (value instanceof byte[] bytes) {
        return quoted(HexFormat.of().formatHex(bytes));
      }
      if (value instanceof ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.duplicate().get(bytes);
        return leafOf(bytes);
      }
      if (value.getClass() == Date.class) {
        return quoted(((Date) value).toInstant().toString());
      }
      return !value.getClass().isRecord()
              && TEXTUAL.stream().anyMatch(type -> type.isInstance(value))
          ? quoted(value.toString())
          : null;
    }

    /** A writer escapes all letters beyond ASCII or none, but may pick among other characters. */
    private Part quoted(String text) {
      boolean ascii = true;
      boolean letter = false;
      for (int i = 0; i < text.length(); i++) {
        if (text.charAt(i) >= 0x80) {
          ascii = false;
          letter |= Character.isLetter(text.charAt(i));
        }
      }
      mixed |= !ascii && !letter;
      return new Part(
          '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"', ascii ? "a" : "u");
    }

    private Part ofNode(JsonNode node, int depth) {
      if (node.isObject()) {
        unordered = true;
        return ofEntries(node.properties(), depth);
      }
      if (node.isArray()) {
        return join("[", each(node, depth), "]");
      }
      return node.isNull()
          ? NULL
          : node.isNumber() || node.isBoolean()
              ? new Part(node.asText(), "#")
              : quoted(node.asText());
    }

    private Part ofEntries(Collection<? extends Map.Entry<?, ?>> entries, int depth) {
      List<Part> parts = new ArrayList<>();
      for (Map.Entry<?, ?> entry : entries) {
        parts.add(named(of(entry.getKey(), depth + 1).text, of(entry.getValue(), depth + 1)));
      }
      parts.sort(Comparator.comparing(Part::text));
      return join("{", parts, "}");
    }

    private Part ofFields(Object value, int depth) {
      Members members = MEMBERS.get(value.getClass()).orElse(null);
      if (members == null || ++objects > MAX_OBJECTS) {
        failed = true;
        return NULL;
      }
      classes |= !value.getClass().isRecord();
      List<Part> parts = new ArrayList<>();
      for (Field field : members.fields) {
        try {
          parts.add(named(field.getName(), of(field.get(value), depth + 1)));
        } catch (IllegalAccessException e) {
          throw new IllegalStateException("The field was made accessible", e);
        }
      }
      return join(members.subtype + "(", parts, ")");
    }

    private List<Part> each(Iterable<?> elements, int depth) {
      List<Part> parts = new ArrayList<>();
      elements.forEach(element -> parts.add(of(element, depth + 1)));
      return parts;
    }

    private static Part named(String name, Part part) {
      return new Part(name + ":" + part.text, name + ":" + part.shape);
    }

    private static Part join(String open, List<Part> parts, String close) {
      StringBuilder text = new StringBuilder(open);
      StringBuilder shape = new StringBuilder(open);
      for (Part part : parts) {
        text.append(part.text).append(',');
        shape.append(part.shape).append(',');
      }
      return new Part(text.append(close).toString(), shape.append(close).toString());
    }
  }
}
