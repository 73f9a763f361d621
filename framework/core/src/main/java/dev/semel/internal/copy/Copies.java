package dev.semel.internal.copy;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.json.bytecode.RecordCode;
import dev.semel.internal.model.FieldValues;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.state.Immutability;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.AbstractList;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Makes deep copies of the values that enter and leave a step with state, so that the two share
 * nothing that can change. Those values need not have a serde, so it goes by their fields.
 *
 * <p>What is immutable is not copied. Neither is a constant of its own class, or what {@link
 * SharedTypes} lists. Any other object that cannot be looked into is refused, unless {@link
 * JdkCopies} knows it. An instance makes one copy.
 */
public final class Copies {
  /** Copies the objects of one class. */
  @FunctionalInterface
  interface Copier {
    Object copy(Object original, Copies parts) throws ReflectiveOperationException;
  }

  static final Copier SHARED = (original, parts) -> original;

  private static final ClassValue<Copier> COPIERS =
      new ClassValue<>() {
        @Override
        protected Copier computeValue(Class<?> type) {
          try {
            return copierOf(type);
          } catch (ReflectiveOperationException e) {
            throw cannotCopy(type, e);
          }
        }
      };

  private final IdentityHashMap<Object, Object> made = new IdentityHashMap<>(4);

  /** The copy under way, if this one only makes fields to {@linkplain #lendFields lend}. */
  private final @Nullable Copies outer;

  /** The innermost field whose value is being copied, for an error to name. */
  private @Nullable Field place;

  private Copies(@Nullable Copies outer) {
    this.outer = outer;
  }

  /** Returns the value itself if it is immutable, and otherwise a copy. */
  public static @Nullable Object of(@Nullable Object value) {
    return value == null || Immutability.holdsForObject(value)
        ? value
        : new Copies(null).make(value);
  }

  /** Returns a part's copy, which is the same wherever the part is met. */
  @Nullable Object part(@Nullable Object part) {
    if (part == null || Immutability.holdsForObject(part)) {
      return part;
    }
    Object known = made.get(part);
    for (Copies around = outer; known == null && around != null; around = around.outer) {
      known = around.made.get(part);
    }
    return known != null ? known : make(part);
  }

  private @Nullable Object partIn(Field field, Object owner) throws IllegalAccessException {
    Field around = place;
    place = field;
    Object copy = part(field.get(owner));
    place = around;
    return copy;
  }

  /** Notes a copy before its parts are made, since they may refer back to it. */
  <T> T begun(Object original, T copy) {
    made.put(original, copy);
    return copy;
  }

  /**
   * Gives the copy of a collection's subclass fields that last until it is filled. Its methods may
   * need them to add an element, and may change them in doing so.
   */
  void lendFields(List<Field> fields, Object original, Object copy) throws IllegalAccessException {
    if (!fields.isEmpty()) {
      new Copies(this).copyFields(fields, original, copy);
    }
  }

  Rejection refusal(Object original) {
    String where =
        place == null
            ? ""
            : " in the field " + place.getDeclaringClass().getSimpleName() + "." + place.getName();
    return new Rejection(
            ("a %s%s cannot be copied, and another step could change it. Pass on what it holds, such as"
                    + " a number or a string, or use a class whose fields are open to Semel")
                .formatted(original.getClass().getName(), where))
        .within(Rejection.Scope.NO_RETRY);
  }

  private void copyFields(List<Field> fields, Object original, Object copy)
      throws IllegalAccessException {
    for (Field field : fields) {
      // The compiler's own fields lead to the enclosing object.
      field.set(copy, field.isSynthetic() ? field.get(original) : partIn(field, original));
    }
  }

  private Object make(Object original) {
    try {
      return COPIERS.get(original.getClass()).copy(original, this);
    } catch (ReflectiveOperationException e) {
      throw cannotCopy(original.getClass(), e);
    }
  }

  private static Rejection cannotCopy(Class<?> type, ReflectiveOperationException e) {
    return new Rejection(
        "a " + type.getName() + " cannot be copied, to keep it apart from state",
        e.getCause() == null ? e : e.getCause());
  }

  private static Copier copierOf(Class<?> type) throws ReflectiveOperationException {
    if (type.isArray()) {
      return Copies::array;
    }
    Class<?> base = type;
    while (!isOfTheJdk(base)) {
      base = requireNonNull(base.getSuperclass());
    }
    List<Field> fields = Immutability.fieldsOf(type, base);
    if (SharedTypes.isNoData(type)) {
      return SHARED;
    }
    if (!fields.stream().allMatch(Field::trySetAccessible)) {
      return SharedTypes.sharingOrRefusing(type);
    }
    if (type.isRecord()) {
      return keepingConstants(type, recordCopier(type));
    }
    Copier shell = holdsNothing(base) ? blank(type) : JdkCopies.copierOf(type, base);
    if (shell == null) {
      return keepingConstants(type, SharedTypes.sharingOrRefusing(type));
    }
    return type == base
        ? shell
        : keepingConstants(
            type,
            (original, parts) -> {
              Object copy = shell.copy(original, parts);
              parts.copyFields(fields, original, copy);
              return copy;
            });
  }

  private static boolean isOfTheJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader.equals(ClassLoader.getPlatformClassLoader());
  }

  /** The two that are named have fields, but only a counter and caches. */
  private static boolean holdsNothing(Class<?> base) {
    return base == AbstractList.class
        || base == AbstractMap.class
        || Immutability.fieldsOf(base, Object.class).isEmpty();
  }

  private static Object array(Object original, Copies parts) {
    int length = Array.getLength(original);
    Object copy =
        parts.begun(original, Array.newInstance(original.getClass().getComponentType(), length));
    System.arraycopy(original, 0, copy, 0, length);
    if (copy instanceof Object[] elements) {
      Arrays.setAll(elements, index -> parts.part(elements[index]));
    }
    return copy;
  }

  private static Copier recordCopier(Class<?> type) throws ReflectiveOperationException {
    RecordComponent[] components = type.getRecordComponents();
    Field[] fields = new Field[components.length];
    for (int i = 0; i < fields.length; i++) {
      fields[i] = type.getDeclaredField(components[i].getName());
      fields[i].setAccessible(true);
    }
    Constructor<?> canonical =
        type.getDeclaredConstructor(
            Arrays.stream(fields).map(Field::getType).toArray(Class<?>[]::new));
    canonical.setAccessible(true);
    List<Field> compared = RecordCode.keepsComponents(type) ? List.of() : List.of(fields);
    return (original, parts) -> {
      @Nullable Object[] arguments = new Object[fields.length];
      for (int i = 0; i < fields.length; i++) {
        arguments[i] = parts.partIn(fields[i], original);
      }
      Object copy = canonical.newInstance(arguments);
      for (Field field : compared) {
        if (!isKept(field.get(original), field.get(copy))) {
          throw new Rejection(
                  ("a %s cannot be copied, since its constructor changes the field %s each time. Make"
                          + " that change in a factory method")
                      .formatted(type.getName(), field.getName()))
              .within(Rejection.Scope.NO_RETRY);
        }
      }
      return parts.begun(original, copy);
    };
  }

  /** Looks at plain values, also in lists, and at the sizes of collections and maps. */
  private static boolean isKept(@Nullable Object value, @Nullable Object copy) {
    if (value instanceof List<?> list && copy instanceof List<?> other) {
      Iterator<?> copies = other.iterator();
      return list.size() == other.size()
          && list.stream().allMatch(element -> isKept(element, copies.next()));
    }
    if (value instanceof Collection<?> all && copy instanceof Collection<?> other) {
      return all.size() == other.size();
    }
    if (value instanceof Map<?, ?> map && copy instanceof Map<?, ?> other) {
      return map.size() == other.size();
    }
    return (value != null && !Immutability.holdsFor(value.getClass()))
        || Objects.equals(value, copy);
  }

  private static Copier blank(Class<?> type) throws ReflectiveOperationException {
    Constructor<?> constructor = constructorOf(type, Object.class.getConstructor());
    return (original, parts) -> parts.begun(original, constructor.newInstance());
  }

  /**
   * Returns what makes an object with only a superclass's constructor, as deserialization does. The
   * JDK exports the factory for this use, but the compiler warns of any mention of it.
   */
  static Constructor<?> constructorOf(Class<?> type, Constructor<?> inherited)
      throws ReflectiveOperationException {
    Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
    return (Constructor<?>)
        factory
            .getMethod("newConstructorForSerialization", Class.class, Constructor.class)
            .invoke(factory.getMethod("getReflectionFactory").invoke(null), type, inherited);
  }

  /** Code may know an instance such as {@code Result.NONE} by its identity. */
  @SuppressWarnings("ReferenceEquality")
  private static Copier keepingConstants(Class<?> type, Copier copier) {
    List<Object> constants = new ArrayList<>();
    for (Class<?> owner = type; !isOfTheJdk(owner); owner = requireNonNull(owner.getSuperclass())) {
      for (Field field : owner.getDeclaredFields()) {
        int modifiers = field.getModifiers();
        if (Modifier.isStatic(modifiers)
            && Modifier.isFinal(modifiers)
            && field.trySetAccessible()) {
          Object constant = FieldValues.read(field, null);
          if (type.isInstance(constant)) {
            constants.add(constant);
          }
        }
      }
    }
    return constants.isEmpty()
        ? copier
        : (original, parts) ->
            constants.stream().anyMatch(constant -> constant == original)
                ? original
                : copier.copy(original, parts);
  }
}
