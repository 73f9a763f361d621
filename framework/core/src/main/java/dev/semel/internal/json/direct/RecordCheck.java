package dev.semel.internal.json.direct;

import static java.lang.invoke.MethodHandles.constant;
import static java.lang.invoke.MethodHandles.dropArguments;
import static java.lang.invoke.MethodHandles.filterArguments;
import static java.lang.invoke.MethodHandles.foldArguments;
import static java.lang.invoke.MethodHandles.guardWithTest;
import static java.lang.invoke.MethodHandles.permuteArguments;
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.RecordComponent;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Shows with no JSON that a value of a flat record reads back: its accessors return its fields, and
 * its constructor makes the same fields of them. Thread-safe.
 *
 * <p>That is safe only because the components are immutable. A constructor could change a list that
 * it is given, and with it the value that is being stored.
 */
public final class RecordCheck {
  /**
   * Of type {@code (Object)boolean}. It is one handle, so that the JIT can compile it as a whole.
   */
  private final MethodHandle test;

  private RecordCheck(Class<?> type) throws ReflectiveOperationException {
    MethodHandles.Lookup lookup = MethodHandles.privateLookupIn(type, MethodHandles.lookup());
    RecordComponent[] components = type.getRecordComponents();
    Class<?>[] types = Stream.of(components).map(RecordComponent::getType).toArray(Class<?>[]::new);
    MethodHandle[] fields = new MethodHandle[components.length];
    // These take the copy and the value.
    MethodHandle no = dropArguments(constant(boolean.class, false), 0, type, type);
    MethodHandle all = dropArguments(constant(boolean.class, true), 0, type, type);
    for (int i = 0; i < components.length; i++) {
      fields[i] = lookup.findGetter(type, components[i].getName(), types[i]);
      MethodHandle accessor = lookup.unreflect(components[i].getAccessor());
      MethodHandle same = sameness(types[i]);
      MethodHandle shown =
          permuteArguments(filterArguments(same, 0, accessor, fields[i]), no.type(), 1, 1);
      MethodHandle kept = filterArguments(same, 0, fields[i], fields[i]);
      all = guardWithTest(shown, guardWithTest(kept, all, no), no);
    }
    MethodHandle constructor = lookup.findConstructor(type, methodType(void.class, types));
    MethodHandle copy =
        permuteArguments(
            filterArguments(constructor, 0, fields), methodType(type, type), new int[types.length]);
    test = foldArguments(all, copy).asType(methodType(boolean.class, Object.class));
  }

  /** Returns null if the record is closed to reflection. */
  static @Nullable RecordCheck of(Class<?> flat) {
    try {
      return new RecordCheck(flat);
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }

  public boolean passes(Object value) {
    try {
      return (boolean) test.invokeExact(value);
    } catch (Throwable e) {
      return false; // Reading it back will meet this again, and report it.
    }
  }

  /** Returns the {@code same} below that takes two of a type. */
  private static MethodHandle sameness(Class<?> type) throws ReflectiveOperationException {
    Class<?> as =
        type == int.class || type == long.class || type == double.class ? type : Object.class;
    return MethodHandles.lookup()
        .findStatic(RecordCheck.class, "same", methodType(boolean.class, as, as))
        .asType(methodType(boolean.class, type, type));
  }

  static boolean same(int one, int other) {
    return one == other;
  }

  static boolean same(long one, long other) {
    return one == other;
  }

  static boolean same(double one, double other) {
    return Double.compare(one, other) == 0;
  }

  static boolean same(@Nullable Object one, @Nullable Object other) {
    return Objects.equals(one, other);
  }
}
