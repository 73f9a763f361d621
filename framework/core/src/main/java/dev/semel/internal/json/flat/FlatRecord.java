package dev.semel.internal.json.flat;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.JsonSerializable;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import java.lang.annotation.Annotation;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The shape of a record whose JSON needs none of Jackson's machinery: no annotations, and only
 * {@link Scalar}s.
 *
 * <p>For a small message, setting up Jackson's parser or generator costs more than the work, and
 * was the largest cost in the benchmarks copy and ledger. {@link FlatReader} and {@link FlatWriter}
 * take the plainest documents of such a record, and decline all others. Jackson stays the
 * definition: it gets whatever they decline, so every error too, and a property test holds them to
 * its results.
 */
public final class FlatRecord {
  /** One bit of a long stands for each field. */
  private static final int MAX_FIELDS = 63;

  final Scalar[] kinds;

  /** Each field's name in quotes. */
  final Label[] names;

  /** Each name as it is written: with the brace or comma before it, and the colon. */
  final Label[] labels;

  /**
   * Each of type {@code (Object)long} if it is among the {@link #unboxed}, and else {@code
   * (Object)Object}.
   */
  final MethodHandle[] accessors;

  /** Of type {@code (Object[])Object}. */
  final MethodHandle constructor;

  /** A bit for each field that must be present and not null. */
  final long primitives;

  /** A bit for each {@code long} or {@code int}. */
  final long unboxed;

  private FlatRecord(Class<?> type) throws ReflectiveOperationException {
    RecordComponent[] components = type.getRecordComponents();
    kinds = new Scalar[components.length];
    names = new Label[components.length];
    labels = new Label[components.length];
    accessors = new MethodHandle[components.length];
    Class<?>[] types = new Class<?>[components.length];
    long required = 0;
    long whole = 0;
    for (int i = 0; i < components.length; i++) {
      types[i] = components[i].getType();
      kinds[i] = requireNonNull(Scalar.of(types[i]));
      String name = '"' + components[i].getName() + '"';
      names[i] = new Label(name);
      labels[i] = new Label((i == 0 ? "{" : ",") + name + ":");
      boolean asLong = types[i] == long.class || types[i] == int.class;
      required |= types[i].isPrimitive() ? 1L << i : 0;
      whole |= asLong ? 1L << i : 0;
      Method accessor = components[i].getAccessor();
      accessor.setAccessible(true);
      accessors[i] =
          MethodHandles.lookup()
              .unreflect(accessor)
              .asType(MethodType.methodType(asLong ? long.class : Object.class, Object.class));
    }
    primitives = required;
    unboxed = whole;
    Constructor<?> canonical = type.getDeclaredConstructor(types);
    canonical.setAccessible(true);
    constructor =
        MethodHandles.lookup()
            .unreflectConstructor(canonical)
            .asSpreader(Object[].class, types.length)
            .asType(MethodType.methodType(Object.class, Object[].class));
  }

  /** Returns null unless {@code mapper} would treat the type as just its components, in order. */
  public static @Nullable FlatRecord of(Class<?> type, ObjectMapper mapper) {
    if (!type.isRecord() || type.getDeclaredConstructors().length > 1) {
      return null;
    }
    List<String> names = new ArrayList<>();
    for (RecordComponent component : type.getRecordComponents()) {
      if (Scalar.of(component.getType()) == null || !component.getName().matches("\\w+")) {
        return null;
      }
      names.add(component.getName());
    }
    try {
      boolean plain =
          !names.isEmpty() && names.size() <= MAX_FIELDS && annotationsOf(type).findAny().isEmpty();
      return plain && writtenAs(type, mapper).equals(names) ? new FlatRecord(type) : null;
    } catch (ReflectiveOperationException | RuntimeException e) {
      return null; // Jackson may have a way in, and otherwise says why not.
    }
  }

  /** Returns all annotations on a type, its members and its interfaces. Any may be Jackson's. */
  public static Stream<Annotation> annotationsOf(Class<?> type) {
    List<AnnotatedElement> elements = new ArrayList<>(List.of(type));
    elements.addAll(List.of(type.getDeclaredFields()));
    Stream.<Executable[]>of(type.getDeclaredMethods(), type.getDeclaredConstructors())
        .flatMap(Stream::of)
        .forEach(
            executable -> {
              elements.add(executable);
              elements.addAll(List.of(executable.getParameters()));
            });
    return Stream.concat(
        elements.stream().flatMap(element -> Stream.of(element.getDeclaredAnnotations())),
        Stream.of(type.getInterfaces()).flatMap(FlatRecord::annotationsOf));
  }

  /** Returns the names of the members that Jackson would write; it also takes stray getters. */
  private static List<String> writtenAs(Class<?> type, ObjectMapper mapper) {
    BeanDescription bean = mapper.getSerializationConfig().introspect(mapper.constructType(type));
    boolean asBean =
        Stream.of(
                Iterable.class,
                Iterator.class,
                Map.class,
                Map.Entry.class,
                CharSequence.class,
                JsonSerializable.class)
            .noneMatch(special -> special.isAssignableFrom(type));
    return !asBean
        ? List.of()
        : bean.findProperties().stream()
            .map(BeanPropertyDefinition::getAccessor)
            .map(AnnotatedMember::getName)
            .toList();
  }
}
