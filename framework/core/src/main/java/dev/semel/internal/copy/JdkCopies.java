package dev.semel.internal.copy;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.copy.Copies.Copier;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.state.Immutability;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.CharArrayWriter;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.StringWriter;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.DoubleSummaryStatistics;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicMarkableReference;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.AtomicStampedReference;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How {@link Copies} copies the JDK's classes of data, whose fields are closed to it. */
@SuppressWarnings({"unchecked", "JdkObsolete"}) // A copy has the elements that its original has.
final class JdkCopies {
  private static final Map<Class<?>, Copier> BY_CLASS =
      Map.ofEntries(
          flat(StringBuilder.class, StringBuilder::new),
          flat(StringBuffer.class, StringBuffer::new),
          flat(Random.class, JdkCopies::random),
          flat(StringWriter.class, text -> new StringWriter().append(text.getBuffer())),
          flat(CharArrayWriter.class, text -> new CharArrayWriter().append(text.toString())),
          combined(ByteArrayOutputStream::new, (copy, all) -> copy.writeBytes(all.toByteArray())),
          combined(IntSummaryStatistics::new, IntSummaryStatistics::combine),
          combined(LongSummaryStatistics::new, LongSummaryStatistics::combine),
          combined(DoubleSummaryStatistics::new, DoubleSummaryStatistics::combine),
          deep(Optional.class, (one, parts) -> Optional.of(requireNonNull(parts.part(one.get())))),
          deep(AbstractMap.SimpleEntry.class, JdkCopies::entry),
          deep(
              AbstractMap.SimpleImmutableEntry.class,
              (entry, parts) -> new AbstractMap.SimpleImmutableEntry<>(entry(entry, parts))),
          flat(
              AtomicIntegerArray.class,
              all ->
                  new AtomicIntegerArray(IntStream.range(0, all.length()).map(all::get).toArray())),
          flat(
              AtomicLongArray.class,
              all ->
                  new AtomicLongArray(
                      IntStream.range(0, all.length()).mapToLong(all::get).toArray())),
          combined(LongAdder::new, (copy, adder) -> copy.add(adder.sum())),
          combined(DoubleAdder::new, (copy, adder) -> copy.add(adder.sum())),
          deep(AtomicReferenceArray.class, JdkCopies::references),
          deep(
              AtomicMarkableReference.class,
              (one, parts) ->
                  new AtomicMarkableReference<>(parts.part(one.getReference()), one.isMarked())),
          deep(
              AtomicStampedReference.class,
              (one, parts) ->
                  new AtomicStampedReference<>(parts.part(one.getReference()), one.getStamp())),
          deep(
              ConcurrentHashMap.KeySetView.class,
              (keys, parts) -> fill(ConcurrentHashMap.newKeySet(), keys, parts)));

  /** Sets what a new, empty holder holds. */
  private interface Setter {
    void set(Object copy, Object original, Copies parts);
  }

  /** Their getters and setters are final, so these serve for subclasses too. */
  private static final Map<Class<?>, Setter> ATOMICS =
      Map.of(
          AtomicBoolean.class,
          (copy, flag, parts) -> ((AtomicBoolean) copy).set(((AtomicBoolean) flag).get()),
          AtomicInteger.class,
          (copy, number, parts) -> ((AtomicInteger) copy).set(((AtomicInteger) number).get()),
          AtomicLong.class,
          (copy, number, parts) -> ((AtomicLong) copy).set(((AtomicLong) number).get()),
          AtomicReference.class,
          (copy, one, parts) ->
              ((AtomicReference<@Nullable Object>) copy)
                  .set(parts.part(((AtomicReference<?>) one).get())));

  private JdkCopies() {}

  /**
   * Returns what copies all that {@code base} holds of a {@code type}, or null if nothing can.
   *
   * @param base the type itself, or the class of the JDK that it extends
   */
  static @Nullable Copier copierOf(Class<?> type, Class<?> base)
      throws ReflectiveOperationException {
    Class<?> visible = base;
    while (!Modifier.isPublic(visible.getModifiers())
        || !visible.getModule().isExported(visible.getPackageName())) {
      visible = requireNonNull(visible.getSuperclass());
    }
    boolean container = Collection.class.isAssignableFrom(base) || Map.class.isAssignableFrom(base);
    if (Cloneable.class.isAssignableFrom(visible)
        && (container
            || Serializable.class.isAssignableFrom(visible)
            || visible.getName().equals("javax.xml.datatype.XMLGregorianCalendar"))) {
      for (Method method : visible.getMethods()) {
        if (method.getName().equals("clone") && method.getParameterCount() == 0) {
          return cloning(method, Immutability.fieldsOf(type, base));
        }
      }
    }
    if (BY_CLASS.containsKey(type)) {
      return BY_CLASS.get(type);
    }
    Setter setter = ATOMICS.get(base);
    if (setter != null) {
      Constructor<?> empty = Copies.constructorOf(type, base.getConstructor());
      return (original, parts) -> {
        Object copy = parts.begun(original, empty.newInstance());
        setter.set(copy, original, parts);
        return copy;
      };
    }
    if (visible == base) {
      Copier empty = container ? EmptyContainers.makerOf(type, base) : null;
      return empty == null
          ? null
          : (original, parts) -> fill(empty.copy(original, parts), original, parts);
    }
    // No one can name the class of a view, so any other with its interface can stand in.
    if (type != base) {
      return null;
    } else if (container) {
      return (view, parts) -> fill(emptyLike(view), view, parts);
    } else if (Map.Entry.class.isAssignableFrom(type)) {
      return (entry, parts) -> entry((Map.Entry<?, ?>) entry, parts);
    }
    return ByteBuffer.class.isAssignableFrom(type)
        ? (buffer, parts) -> parts.begun(buffer, buffer((ByteBuffer) buffer))
        : Buffer.class.isAssignableFrom(type) ? bufferCopier(visible) : null;
  }

  /** The buffers of each primitive type have these methods, but no interface for them. */
  private static Copier bufferCopier(Class<?> kind) throws NoSuchMethodException {
    Method allocate = kind.getMethod("allocate", int.class);
    Method put = kind.getMethod("put", kind);
    return (original, parts) -> {
      Buffer buffer = (Buffer) original;
      Buffer copy = (Buffer) allocate.invoke(null, buffer.capacity());
      put.invoke(copy, buffer.duplicate().clear());
      return parts.begun(original, copy.limit(buffer.limit()).position(buffer.position()));
    };
  }

  private static Object references(AtomicReferenceArray<?> all, Copies parts) {
    AtomicReferenceArray<@Nullable Object> copy = new AtomicReferenceArray<>(all.length());
    parts.begun(all, copy);
    for (int i = 0; i < all.length(); i++) {
      copy.set(i, parts.part(all.get(i)));
    }
    return copy;
  }

  /** A clone has its original's class, order and comparator, but also the same elements. */
  @SuppressWarnings("ReferenceEquality") // A subclass may have any clone().
  private static Copier cloning(Method clone, List<Field> ofSubclass) {
    ofSubclass.forEach(field -> field.setAccessible(true));
    return (original, parts) -> {
      Object copy = parts.begun(original, clone.invoke(original));
      if (copy == original || !original.getClass().isInstance(copy)) {
        throw parts.refusal(original);
      }
      if (copy instanceof Collection<?> elements && anyMutable(elements)) {
        parts.lendFields(ofSubclass, original, copy);
        elements.clear();
        fill(copy, original, parts);
      } else if (copy instanceof Map<?, ?> map
          && (anyMutable(map.keySet()) || anyMutable(map.values()))) {
        parts.lendFields(ofSubclass, original, copy);
        map.clear();
        fill(copy, original, parts);
      }
      return copy;
    };
  }

  private static boolean anyMutable(Collection<?> elements) {
    return !Immutability.holdsForEach(elements);
  }

  private static Object emptyLike(Object view) {
    if (view instanceof Map<?, ?>) {
      return view instanceof SortedMap<?, ?> sorted
          ? new TreeMap<>(sorted.comparator())
          : new LinkedHashMap<>();
    }
    if (view instanceof Set<?>) {
      return view instanceof SortedSet<?> sorted
          ? new TreeSet<>(sorted.comparator())
          : new LinkedHashSet<>();
    }
    return view instanceof Queue<?> ? new LinkedList<>() : new ArrayList<>();
  }

  private static Object fill(Object empty, Object original, Copies parts) {
    parts.begun(original, empty);
    if (original instanceof Map<?, ?> map) {
      var copy = (Map<@Nullable Object, @Nullable Object>) empty;
      map.forEach((key, value) -> copy.put(parts.part(key), parts.part(value)));
    } else {
      var copy = (Collection<@Nullable Object>) empty;
      ((Collection<?>) original).forEach(element -> copy.add(parts.part(element)));
    }
    return empty;
  }

  private static Map.Entry<?, ?> entry(Map.Entry<?, ?> entry, Copies parts) {
    return new AbstractMap.SimpleEntry<>(parts.part(entry.getKey()), parts.part(entry.getValue()));
  }

  /** Only its serial form shows its seed. */
  private static Object random(Random original) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
        out.writeObject(original);
      }
      return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new Rejection("a java.util.Random cannot be copied", e);
    }
  }

  private static ByteBuffer buffer(ByteBuffer original) {
    return ByteBuffer.allocate(original.capacity())
        .put(original.duplicate().clear())
        .limit(original.limit())
        .position(original.position())
        .order(original.order());
  }

  private static <T> Map.Entry<Class<?>, Copier> deep(
      Class<T> type, BiFunction<T, Copies, Object> copier) {
    return Map.entry(
        type, (original, parts) -> parts.begun(original, copier.apply(type.cast(original), parts)));
  }

  private static <T> Map.Entry<Class<?>, Copier> flat(Class<T> type, Function<T, Object> copier) {
    return deep(type, (original, parts) -> copier.apply(original));
  }

  private static <T> Map.Entry<Class<?>, Copier> combined(
      Supplier<T> empty, BiConsumer<T, T> combine) {
    return flat(
        (Class<T>) empty.get().getClass(),
        original -> {
          T copy = empty.get();
          combine.accept(copy, original);
          return copy;
        });
  }
}
