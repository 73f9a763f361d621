package dev.semel.internal.copy;

import dev.semel.internal.copy.Copies.Copier;
import dev.semel.internal.model.Heaps;
import dev.semel.internal.state.Immutability;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Makes an empty collection or map with the class, the comparator and the bound of one that the JDK
 * cannot clone.
 */
final class EmptyContainers {
  private static final List<Class<?>> HEAPS =
      List.of(PriorityQueue.class, PriorityBlockingQueue.class);
  private static final List<Class<?>> BOUNDED =
      List.of(ArrayBlockingQueue.class, LinkedBlockingQueue.class, LinkedBlockingDeque.class);

  private EmptyContainers() {}

  /**
   * Returns what makes one, or null if {@code base} has no constructor for that.
   *
   * @param base the type itself, or the class of the JDK that it extends
   */
  static @Nullable Copier makerOf(Class<?> type, Class<?> base)
      throws ReflectiveOperationException {
    if (HEAPS.contains(base)) {
      return maker(
          type,
          base.getConstructor(int.class, Comparator.class),
          heap -> Arrays.<@Nullable Object>asList(1, Heaps.comparatorOf(heap)));
    }
    if (BOUNDED.contains(base)) {
      return maker(type, base.getConstructor(int.class), queue -> List.of(capacityOf(queue)));
    }
    for (Constructor<?> constructor : base.getConstructors()) {
      if (constructor.getParameterCount() == 0) {
        return maker(type, constructor, original -> List.of());
      }
    }
    return null;
  }

  private static Copier maker(
      Class<?> type, Constructor<?> ofBase, Function<Object, List<?>> arguments)
      throws ReflectiveOperationException {
    Constructor<?> constructor = Copies.constructorOf(type, ofBase);
    List<Field> fields = Immutability.fieldsOf(type, ofBase.getDeclaringClass());
    fields.forEach(field -> field.setAccessible(true));
    return (original, parts) -> {
      Object empty =
          parts.begun(original, constructor.newInstance(arguments.apply(original).toArray()));
      parts.lendFields(fields, original, empty);
      return empty;
    };
  }

  private static int capacityOf(Object bounded) {
    BlockingQueue<?> queue = (BlockingQueue<?>) bounded;
    return queue.size() + queue.remainingCapacity();
  }
}
