package dev.semel.internal.state;

import static dev.semel.internal.model.FieldValues.read;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Currency;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Tells the objects that cannot change in place, and so need neither watching nor copying, from all
 * others. What it cannot prove it denies.
 */
public final class Immutability {
  /** Ends the search in a cycle, and before the stack does. */
  private static final int MAX_DEPTH = 64;

  private static final Set<Class<?>> KNOWN =
      Set.of(
          String.class,
          Boolean.class,
          Byte.class,
          Character.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class,
          BigInteger.class,
          BigDecimal.class,
          UUID.class);

  /** As immutable, but for caches. Their {@code equals} says nothing of their bytes. */
  private static final Set<Class<?>> ALSO_FIXED =
      Set.of(
          URI.class,
          Locale.class,
          Currency.class,
          OptionalInt.class,
          OptionalLong.class,
          OptionalDouble.class);

  /** The JDK's collections that are no view of one that can change. */
  private static final Set<Class<?>> FIXED_CONTAINERS =
      Set.copyOf(
          List.<Object>of(
                  List.of(),
                  List.of(1),
                  Set.of(),
                  Set.of(1),
                  Map.of(),
                  Map.of(1, 1),
                  Collections.emptyList(),
                  Collections.emptySet(),
                  Collections.emptyMap(),
                  Collections.singletonList(1),
                  Collections.singleton(1),
                  Collections.singletonMap(1, 1),
                  Map.entry(1, 1),
                  Optional.empty())
              .stream()
              .<Class<?>>map(Object::getClass)
              .toList());

  private static final ClassValue<Boolean> VERDICTS =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return proven(type, new HashSet<>());
        }
      };

  /** What an object of some class is immutable on condition of. */
  private sealed interface Condition {}

  private enum Always implements Condition {
    IMMUTABLE,
    MUTABLE
  }

  private record PartsAre(Function<Object, Collection<?>> parts) implements Condition {}

  private static final ClassValue<Condition> CONDITIONS =
      new ClassValue<>() {
        @Override
        protected Condition computeValue(Class<?> type) {
          return conditionOf(type);
        }
      };

  private Immutability() {}

  /** Returns whether the class is a plain value, or a record of those. */
  public static boolean holdsFor(Class<?> type) {
    return VERDICTS.get(type);
  }

  /**
   * Returns whether nothing in this object can change. It also accepts other classes whose fields
   * are all final, and looks into what their types leave open, such as a list.
   */
  public static boolean holdsForObject(@Nullable Object object) {
    return holdsForObject(object, MAX_DEPTH);
  }

  public static boolean holdsForEach(Collection<?> objects) {
    for (Object object : objects) {
      if (!holdsForObject(object)) {
        return false;
      }
    }
    return true;
  }

  /**
   * Returns whether all values of a state that starts with this one are immutable. They need not be
   * if it is one variant of an interface.
   */
  public static boolean holdsForAllLike(Object initial) {
    Class<?> type = initial instanceof Enum<?> one ? one.getDeclaringClass() : initial.getClass();
    return holdsFor(type) && (type.getInterfaces().length == 0 || type.getClassLoader() == null);
  }

  private static boolean holdsForObject(@Nullable Object object, int depthLeft) {
    Condition condition = object == null ? Always.IMMUTABLE : CONDITIONS.get(object.getClass());
    if (object == null || depthLeft == 0 || !(condition instanceof PartsAre open)) {
      return condition == Always.IMMUTABLE;
    }
    for (Object part : open.parts.apply(object)) {
      if (!holdsForObject(part, depthLeft - 1)) {
        return false;
      }
    }
    return true;
  }

  private static Condition conditionOf(Class<?> type) {
    if (holdsFor(type) || ALSO_FIXED.contains(type)) {
      return Always.IMMUTABLE;
    }
    if (FIXED_CONTAINERS.contains(type)) {
      return new PartsAre(Immutability::contentsOf);
    }
    List<Field> open = new ArrayList<>();
    for (Field field : fieldsOf(type, Object.class)) {
      if (!Modifier.isFinal(field.getModifiers()) || !field.trySetAccessible()) {
        return Always.MUTABLE;
      }
      if (!holdsFor(field.getType())) {
        open.add(field);
      }
    }
    return type.isArray()
        ? Always.MUTABLE
        : open.isEmpty()
            ? Always.IMMUTABLE
            : new PartsAre(object -> open.stream().map(field -> read(field, object)).toList());
  }

  private static Collection<?> contentsOf(Object container) {
    if (container instanceof Map<?, ?> map) {
      List<@Nullable Object> both = new ArrayList<>(map.keySet());
      both.addAll(map.values());
      return both;
    }
    if (container instanceof Map.Entry<?, ?> entry) {
      return List.of(entry.getKey(), entry.getValue());
    }
    return container instanceof Optional<?> optional
        ? optional.stream().toList()
        : (Collection<?>) container;
  }

  /** Returns the instance fields of a class and its superclasses, up to but without {@code top}. */
  public static List<Field> fieldsOf(Class<?> type, Class<?> top) {
    List<Field> fields = new ArrayList<>();
    for (Class<?> owner = type; owner != null && owner != top; owner = owner.getSuperclass()) {
      for (Field field : owner.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())) {
          fields.add(field);
        }
      }
    }
    return fields;
  }

  private static boolean proven(Class<?> type, Set<Class<?>> seen) {
    if (type.isPrimitive()
        || Enum.class.isAssignableFrom(type)
        || KNOWN.contains(type)
        || (!type.isArray() && type.getPackageName().equals("java.time"))) {
      return true;
    }
    if (!type.isRecord()) {
      return false;
    }
    if (seen.add(type)) {
      for (RecordComponent component : type.getRecordComponents()) {
        if (!proven(component.getType(), seen)) {
          return false;
        }
      }
    }
    return true;
  }
}
