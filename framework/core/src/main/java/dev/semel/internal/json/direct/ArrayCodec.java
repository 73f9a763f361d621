package dev.semel.internal.json.direct;

import dev.semel.internal.json.jackson.CollectionKind;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What is an array in JSON: a list, a set or an array. */
final class ArrayCodec implements Codec {

  private final Codec elements;
  private final Supplier<Collection<@Nullable Object>> empty;
  private final Function<Collection<@Nullable Object>, Object> finish;

  /** Gives null for a value that Jackson might write in another way. */
  private final Function<Object, @Nullable Collection<?>> contents;

  private ArrayCodec(
      Codec elements,
      Supplier<Collection<@Nullable Object>> empty,
      Function<Collection<@Nullable Object>, Object> finish,
      Function<Object, @Nullable Collection<?>> contents) {
    this.elements = elements;
    this.empty = empty;
    this.finish = finish;
    this.contents = contents;
  }

  static ArrayCodec ofList(Codec elements) {
    return new ArrayCodec(
        elements, ArrayList::new, list -> list, list -> isOfJdk(list) ? (List<?>) list : null);
  }

  /** A set that is stored must have no order, or its kind would be named. */
  static ArrayCodec ofSet(Codec elements, boolean stored) {
    return new ArrayCodec(
        elements,
        HashSet::new,
        set -> set,
        set ->
            set.getClass() == HashSet.class
                    || (stored ? CollectionKind.isImmutable(set) : isOfJdk(set))
                ? (Set<?>) set
                : null);
  }

  /** Returns null for elements of a primitive type other than long, int and double. */
  static @Nullable ArrayCodec ofArray(Class<?> type, Codec elements) {
    // A null among primitives throws, which declines.
    if (type == long.class) {
      return new ArrayCodec(
          elements,
          ArrayList::new,
          all -> all.stream().mapToLong(Long.class::cast).toArray(),
          array -> Arrays.stream((long[]) array).boxed().toList());
    }
    if (type == int.class) {
      return new ArrayCodec(
          elements,
          ArrayList::new,
          all -> all.stream().mapToInt(Integer.class::cast).toArray(),
          array -> Arrays.stream((int[]) array).boxed().toList());
    }
    if (type == double.class) {
      return new ArrayCodec(
          elements,
          ArrayList::new,
          all -> all.stream().mapToDouble(Double.class::cast).toArray(),
          array -> Arrays.stream((double[]) array).boxed().toList());
    }
    return type.isPrimitive()
        ? null
        : new ArrayCodec(
            elements,
            ArrayList::new,
            all -> all.toArray((Object[]) Array.newInstance(type, all.size())),
            array ->
                array.getClass().getComponentType() == type
                    ? Arrays.asList((Object[]) array)
                    : null);
  }

  /** An author's class may have annotations, or more to it than its elements. */
  static boolean isOfJdk(Object container) {
    return container.getClass().getClassLoader() == null;
  }

  @Override
  public @Nullable Object read(Scanner in) throws Throwable {
    if (!in.open('[')) {
      return null;
    }
    Collection<@Nullable Object> all = empty.get();
    for (boolean more = false; !in.close(']'); more = true) {
      if (more && !in.skip(',')) {
        return null;
      }
      in.skipSpace();
      boolean isNull = in.skip(Label.NULL);
      Object element = isNull ? elements.absent() : elements.read(in);
      if (element == null && !isNull) {
        return null;
      }
      all.add(element);
    }
    return finish.apply(all);
  }

  @Override
  public boolean write(Object value, Output out) throws Throwable {
    Collection<?> all = contents.apply(value);
    int start = out.open();
    if (all == null || start < 0) {
      return false;
    }
    for (Object element : all) {
      if (!out.comma() || !out.putValue(elements, element)) {
        return false;
      }
    }
    return out.close(start, '[', ']');
  }
}
