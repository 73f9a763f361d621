package dev.semel.internal.json;

import static dev.semel.internal.model.FieldValues.read;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.util.ClassUtil;
import dev.semel.internal.json.jackson.CollectionKind;
import dev.semel.internal.json.jackson.Subtypes;
import dev.semel.internal.model.Heaps;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds where an object and its copy through JSON differ in a way that a program could notice. It
 * goes by fields, since a class may have no {@code equals}, or one that looks only at an id. For
 * one thread.
 */
final class Difference {
  /**
   * What was lost. It has names of classes and fields, and never a value.
   *
   * @param field the innermost one, or null for the value as a whole
   */
  record Loss(@Nullable Field field, String what) {}

  private static final ClassValue<Boolean> HAS_EQUALS =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return type.isPrimitive()
              || Stream.of(type.getMethods())
                  .anyMatch(
                      m -> m.getName().equals("equals") && m.getDeclaringClass() != Object.class);
        }
      };

  private final Mapping mapping;

  /** The objects whose fields are being compared, since one may refer back to its owner. */
  private final Set<Object> enclosing = Collections.newSetFromMap(new IdentityHashMap<>(4));

  private Difference(Mapping mapping) {
    this.mapping = mapping;
  }

  static @Nullable Loss between(Mapping mapping, Object value, @Nullable Object copy) {
    return new Difference(mapping).compare(value, copy);
  }

  static @Nullable Loss inField(Mapping mapping, Field field, Object owner, Object copy) {
    return new Difference(mapping).compareField(field, owner, copy);
  }

  static boolean sameElements(Mapping mapping, Collection<?> some, Collection<?> others) {
    return new Difference(mapping).inAnyOrder(some, others) == null;
  }

  static boolean hasEquals(Class<?> type) {
    return HAS_EQUALS.get(type);
  }

  @SuppressWarnings("ReferenceEquality") // A shortcut, and all that can be said of a logger.
  private @Nullable Loss compare(@Nullable Object value, @Nullable Object copy) {
    if (value == copy || (value instanceof JsonNode && copy instanceof JsonNode)) {
      return null;
    }
    if (value == null) {
      return Optional.empty().equals(copy) || (copy instanceof JsonNode node && node.isNull())
          ? null
          : changed();
    }
    if (copy == null) {
      return changed();
    }
    if (value instanceof Map<?, ?> map && copy instanceof Map<?, ?> other) {
      return compareContainers(map, other, map.entrySet(), other.entrySet());
    }
    if (value instanceof Collection<?> all && copy instanceof Collection<?> other) {
      return compareContainers(all, other, all, other);
    }
    if (value instanceof Map.Entry<?, ?> entry && copy instanceof Map.Entry<?, ?> other) {
      Loss inKey = compare(entry.getKey(), other.getKey());
      return inKey != null ? inKey : compare(entry.getValue(), other.getValue());
    }
    if (value instanceof Object[] array && copy instanceof Object[] other) {
      return inOrder(Arrays.asList(array), Arrays.asList(other));
    }
    Class<?> type = value.getClass();
    if (type != copy.getClass()) {
      return retyped(value, copy);
    }
    if (value instanceof Optional<?> optional) {
      return compare(optional.orElse(null), ((Optional<?>) copy).orElse(null));
    }
    if (value instanceof AtomicReference<?> reference) {
      return compare(reference.get(), ((AtomicReference<?>) copy).get());
    }
    if (holdsNoData(type)) {
      return null;
    }
    boolean opaque = type.isArray() || value instanceof Enum || ClassUtil.isJDKClass(type);
    if (opaque || (hasEquals(type) && !mapping.writesFields(type))) {
      return Objects.deepEquals(value, copy)
              || (!hasEquals(type) && value.toString().equals(copy.toString()))
          ? null
          : changed();
    }
    return compareFields(value, copy);
  }

  /** A lock, or a lambda that the constructor has made again. */
  private static boolean holdsNoData(Class<?> type) {
    return type == Object.class
        || type.isHidden()
        || type.getPackageName().equals("java.util.concurrent.locks");
  }

  private @Nullable Loss compareFields(Object value, Object copy) {
    if (!enclosing.add(value)) {
      return null;
    }
    try {
      for (Field field : fieldsOf(value)) {
        Loss loss = compareField(field, value, copy);
        if (loss != null) {
          return loss;
        }
      }
      return null;
    } finally {
      enclosing.remove(value);
    }
  }

  private List<Field> fieldsOf(Object value) {
    return mapping.dataFieldsOf(value.getClass());
  }

  private @Nullable Loss compareField(Field field, Object owner, Object copy) {
    Loss loss = compare(read(field, owner), read(field, copy));
    if (loss != null && mayBeHash(field) && hashed(owner) && hashed(copy)) {
      loss = compare(read(field, owner), read(field, copy));
    }
    return loss == null || loss.field != null ? loss : new Loss(field, loss.what);
  }

  private static boolean mayBeHash(Field field) {
    return (field.getType() == int.class || field.getType() == Integer.class)
        && !Modifier.isFinal(field.getModifiers());
  }

  /** Has an object fill the field in which it caches its hash, if it has one. */
  private static boolean hashed(Object value) {
    try {
      int unused = value.hashCode();
      return true;
    } catch (RuntimeException e) {
      return false; // The copy lacks a field that its hash needs.
    }
  }

  private @Nullable Loss compareContainers(
      Object value, Object copy, Collection<?> elements, Collection<?> copies) {
    CollectionKind kind = CollectionKind.of(value);
    Comparator<?> order = orderOf(value);
    Comparator<?> orderOfCopy = orderOf(copy);
    if (order != null && (orderOfCopy == null || orderOfCopy.getClass() != order.getClass())) {
      return new Loss(
          null,
          "would read back without its comparator. Give the elements a natural order, or use a List");
    }
    boolean extended = extendsTheJdks(value.getClass());
    if (((extended || Heaps.isHeap(value)) && value.getClass() != copy.getClass())
        || (kind != null && kind != CollectionKind.SET && kind != CollectionKind.of(copy))
        || (kind == CollectionKind.SET && !(copy instanceof Set))) {
      return retyped(value, copy);
    }
    Loss loss =
        elements instanceof Set && kind != CollectionKind.LINKED_SET
            ? inAnyOrder(elements, copies)
            : inOrder(elements, copies);
    return loss == null && extended ? compareFields(value, copy) : loss;
  }

  private static @Nullable Comparator<?> orderOf(Object value) {
    return Heaps.isHeap(value) ? Heaps.comparatorOf(value) : CollectionKind.comparatorOf(value);
  }

  /** Such as a map that evicts, or a list with a field of its own. */
  private static boolean extendsTheJdks(Class<?> type) {
    Class<?> base = type;
    boolean adds = false;
    for (; !ClassUtil.isJDKClass(base); base = base.getSuperclass()) {
      adds |= !base.isAnonymousClass() || base.getDeclaredMethods().length > 0;
    }
    return adds && base != Object.class && !Subtypes.isAbstract(base);
  }

  private @Nullable Loss inOrder(Collection<?> elements, Collection<?> copies) {
    if (elements.size() != copies.size()) {
      return changed();
    }
    Iterator<?> other = copies.iterator();
    for (Object element : elements) {
      Loss loss = compare(element, other.next());
      if (loss != null) {
        return loss;
      }
    }
    return null;
  }

  private @Nullable Loss inAnyOrder(Collection<?> elements, Collection<?> copies) {
    Loss first = inOrder(elements, copies);
    if (first == null || elements.size() != copies.size()) {
      return first;
    }
    Map<Integer, List<@Nullable Object>> unmatched = new HashMap<>();
    for (Object copy : copies) {
      unmatched.computeIfAbsent(digest(copy, 3), digest -> new ArrayList<>()).add(copy);
    }
    for (Object element : elements) {
      List<@Nullable Object> candidates =
          unmatched.getOrDefault(digest(element, 3), new ArrayList<>());
      int match = 0;
      while (match < candidates.size() && compare(element, candidates.get(match)) != null) {
        match++;
      }
      if (match == candidates.size()) {
        return candidates.isEmpty() ? first : compare(element, candidates.get(0));
      }
      candidates.remove(match);
    }
    return null;
  }

  /** A hash in which two agree if they compare as the same, though their own hashes may not. */
  private int digest(@Nullable Object value, int depth) {
    if (value == null || depth == 0 || value instanceof JsonNode || value instanceof Optional) {
      return 0;
    }
    if (value instanceof Map.Entry<?, ?> entry) {
      return digest(entry.getKey(), depth);
    }
    if (value instanceof Collection<?> all) {
      return all.stream().mapToInt(element -> digest(element, depth - 1)).sum();
    }
    Class<?> type = value.getClass();
    if (value instanceof Map || type.isArray()) {
      return 0;
    }
    if (value instanceof Enum || ClassUtil.isJDKClass(type) || !mapping.writesFields(type)) {
      return hasEquals(type) ? value.hashCode() : 0;
    }
    hashed(value);
    int digest = 0;
    for (Field field : fieldsOf(value)) {
      digest = 31 * digest + digest(read(field, value), depth - 1);
    }
    return digest;
  }

  private static Loss changed() {
    return new Loss(
        null,
        "would not read back as it is. See that it is both written and read, as @JsonProperty on the field has it,"
            + " or mark it transient if it need not be kept");
  }

  private static Loss retyped(Object value, Object copy) {
    return new Loss(
        null,
        ("holds the type %s, which would read back as %s. Declare the exact type; a generic one takes a TypeReference,"
                + " as in Json.serde(new TypeReference<Set<Long>>() {})")
            .formatted(nameOf(value.getClass()), nameOf(copy.getClass())));
  }

  private static String nameOf(Class<?> type) {
    return type.isAnonymousClass() ? type.getName() : type.getSimpleName();
  }
}
