package dev.semel.internal.json;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.JsonSerializable;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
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
 * strings, whole numbers and booleans.
 *
 * <p>For a small message, setting up Jackson's parser or generator costs more than the work, and
 * was the largest cost in the benchmarks copy and ledger. {@link FlatReader} and {@link FlatWriter}
 * take the plainest documents of such a record, and decline all others. Jackson stays the
 * definition: it gets whatever they decline, so every error too, and a property test holds them to
 * its results.
 */
final class FlatRecord {
  /** One bit of a long stands for each field. */
  private static final int MAX_FIELDS = 63;

  enum Kind {
    STRING,
    LONG,
    INT,
    BOOLEAN
  }

  private static final Map<Class<?>, Kind> KINDS =
      Map.of(
          String.class, Kind.STRING,
          long.class, Kind.LONG,
          Long.class, Kind.LONG,
          int.class, Kind.INT,
          Integer.class, Kind.INT,
          boolean.class, Kind.BOOLEAN,
          Boolean.class, Kind.BOOLEAN);

  final Kind[] kinds;

  /** Each field's name in quotes, and the colon after it. */
  final byte[][] labels;

  /** Four to a label: its first eight bytes, their mask, its next eight, and their mask. */
  final long[] labelWords;

  /** Each of type {@code (Object)Object}. */
  final MethodHandle[] accessors;

  /** Of type {@code (Object[])Object}. */
  final MethodHandle constructor;

  /** A bit for each field that must be present and not null. */
  final long primitives;

  private FlatRecord(Class<?> type) throws ReflectiveOperationException {
    RecordComponent[] components = type.getRecordComponents();
    kinds = new Kind[components.length];
    labels = new byte[components.length][];
    labelWords = new long[4 * components.length];
    accessors = new MethodHandle[components.length];
    Class<?>[] types = new Class<?>[components.length];
    long required = 0;
    for (int i = 0; i < components.length; i++) {
      types[i] = components[i].getType();
      kinds[i] = KINDS.getOrDefault(types[i], Kind.STRING);
      labels[i] = ('"' + components[i].getName() + "\":").getBytes(US_ASCII);
      for (int b = 0; b < Math.min(labels[i].length, 2 * Long.BYTES); b++) {
        int word = 4 * i + 2 * (b / Long.BYTES);
        labelWords[word] |= (long) labels[i][b] << (b % Long.BYTES * Byte.SIZE);
        labelWords[word + 1] |= 0xFFL << (b % Long.BYTES * Byte.SIZE);
      }
      required |= types[i].isPrimitive() ? 1L << i : 0;
      Method accessor = components[i].getAccessor();
      accessor.setAccessible(true);
      accessors[i] =
          MethodHandles.lookup().unreflect(accessor).asType(MethodType.genericMethodType(1));
    }
    primitives = required;
    Constructor<?> canonical = type.getDeclaredConstructor(types);
    canonical.setAccessible(true);
    constructor =
        MethodHandles.lookup()
            .unreflectConstructor(canonical)
            .asSpreader(Object[].class, types.length)
            .asType(MethodType.methodType(Object.class, Object[].class));
  }

  /** Returns null unless {@code mapper} would treat the type as just its components, in order. */
  static @Nullable FlatRecord of(Class<?> type, ObjectMapper mapper) {
    if (!type.isRecord() || type.getDeclaredConstructors().length > 1) {
      return null;
    }
    List<String> names = new ArrayList<>();
    for (RecordComponent component : type.getRecordComponents()) {
      if (!KINDS.containsKey(component.getType()) || !component.getName().matches("\\w+")) {
        return null;
      }
      names.add(component.getName());
    }
    try {
      boolean plain = !names.isEmpty() && names.size() <= MAX_FIELDS && !annotated(type);
      return plain && writtenAs(type, mapper).equals(names) ? new FlatRecord(type) : null;
    } catch (ReflectiveOperationException | RuntimeException e) {
      return null; // Jackson may have a way in, and otherwise says why not.
    }
  }

  /** Any annotation counts, also on an interface: it may be a bundle of Jackson's. */
  private static boolean annotated(Class<?> type) {
    List<AnnotatedElement> elements = new ArrayList<>(List.of(type));
    elements.addAll(List.of(type.getDeclaredFields()));
    Stream.<Executable[]>of(type.getDeclaredMethods(), type.getDeclaredConstructors())
        .flatMap(Stream::of)
        .forEach(
            executable -> {
              elements.add(executable);
              elements.addAll(List.of(executable.getParameters()));
            });
    return elements.stream().anyMatch(element -> element.getDeclaredAnnotations().length > 0)
        || Stream.of(type.getInterfaces()).anyMatch(FlatRecord::annotated);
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
