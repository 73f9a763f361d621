package dev.semel.internal.json.direct;

import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import dev.semel.internal.json.jackson.Subtypes;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads the members of an object, and makes it: by passing them all to a constructor, or by setting
 * each in turn. It is quickest if they come in their declared order.
 */
final class FieldReader {
  /** One bit of a long stands for each. */
  static final int MAX_PROPERTIES = 63;

  private static final int UNKNOWN = -1;
  private static final int DECLINED = -2;

  /** One property, with all the names that it is read by. */
  record Property(SettableBeanProperty jacksons, List<String> names, Codec codec) {}

  private final Codec[] codecs;

  /** Each name as Jackson writes it: with the brace or comma before it, and the colon. */
  private final Label[] labels;

  /** Each with only the colon. */
  private final Label[] names;

  private final Map<String, Integer> byName = new HashMap<>();

  /** Of type {@code (Object[])Object}. */
  private final MethodHandle constructor;

  /** Each of type {@code (Object,Object)void}; null if the constructor takes the properties. */
  private final MethodHandle @Nullable [] setters;

  private final long primitives;
  private final long required;

  /** The arguments of the constructor that are not null when they are missing. */
  private final long defaulted;

  /** Jackson has made the constructor and the properties' members accessible. */
  FieldReader(Constructor<?> creator, List<Property> properties) throws IllegalAccessException {
    int count = properties.size();
    boolean bySetters = creator.getParameterCount() == 0;
    codecs = new Codec[count];
    labels = new Label[count];
    names = new Label[count];
    MethodHandle[] found = new MethodHandle[count];
    long primitive = 0;
    long demanded = 0;
    long withDefault = 0;
    for (int i = 0; i < count; i++) {
      Property property = properties.get(i);
      String quoted = '"' + property.jacksons.getName() + "\":";
      codecs[i] = property.codec;
      labels[i] = new Label((i == 0 ? "{" : ",") + quoted);
      names[i] = new Label(quoted);
      for (String name : property.names) {
        byName.put(name, i);
      }
      primitive |= property.jacksons.getType().isPrimitive() ? 1L << i : 0;
      demanded |= property.jacksons.isRequired() ? 1L << i : 0;
      withDefault |= property.codec.absent() != null ? 1L << i : 0;
      if (bySetters) {
        found[i] = setterOf(property.jacksons.getMember().getMember());
      }
    }
    setters = bySetters ? found : null;
    primitives = primitive;
    required = bySetters ? demanded : demanded | primitive;
    defaulted = withDefault;
    constructor =
        MethodHandles.lookup()
            .unreflectConstructor(creator)
            .asFixedArity()
            .asSpreader(Object[].class, creator.getParameterCount())
            .asType(MethodType.methodType(Object.class, Object[].class));
  }

  private static MethodHandle setterOf(Member member) throws IllegalAccessException {
    MethodHandle setter =
        member instanceof Method method
            ? MethodHandles.lookup().unreflect(method).asFixedArity()
            : MethodHandles.lookup().unreflectSetter((Field) member);
    return setter.asType(MethodType.methodType(void.class, Object.class, Object.class));
  }

  /** Reads from the opening brace, or else from the end of a member. Returns null to decline. */
  @Nullable Object read(Scanner in, boolean fromBrace) throws Throwable {
    MethodHandle[] toSet = setters;
    @Nullable Object[] values = new Object[toSet == null ? codecs.length : 0];
    Object object = toSet == null ? null : (Object) constructor.invokeExact(values);
    long seen = 0;
    int expected = 0;
    for (boolean first = fromBrace; first || !in.close('}'); first = false) {
      int index = expected;
      if (expected == labels.length || first != (expected == 0) || !in.skip(labels[expected])) {
        if (!in.skip(first ? '{' : ',')) {
          return null;
        }
        if (first && in.close('}')) {
          break;
        }
        index = readName(in, expected);
      }
      in.skipSpace();
      if (index < 0) {
        if (index == DECLINED || !in.skipValue()) {
          return null;
        }
        continue;
      }
      long bit = 1L << index;
      boolean isNull = in.peek() == 'n' && (primitives & bit) == 0 && in.skip(Label.NULL);
      Object value = isNull ? codecs[index].absent() : readValue(codecs[index], in);
      if ((seen & bit) != 0 || (value == null && !isNull)) {
        return null;
      }
      if (toSet == null) {
        values[index] = value;
      } else {
        toSet[index].invokeExact(object, value);
      }
      seen |= bit;
      expected = index + 1;
    }
    if ((seen & required) != required) {
      return null;
    }
    return toSet == null ? construct(values, seen) : object;
  }

  /** The commonest kinds are named, so that the JIT can inline them. */
  private static @Nullable Object readValue(Codec codec, Scanner in) throws Throwable {
    if (codec == Scalar.STRING) {
      return in.readString();
    }
    return codec == Scalar.LONG ? Scalar.LONG.readWhole(in) : codec.read(in);
  }

  /** Passes a name and its colon, and returns its property's index. */
  private int readName(Scanner in, int expected) {
    in.skipSpace();
    if (expected < names.length && in.skip(names[expected])) {
      return expected;
    }
    String name = in.readName();
    return name == null || name.equals(Subtypes.MEMBER) || name.equals(Subtypes.SUBCLASS)
        ? DECLINED
        : byName.getOrDefault(name, UNKNOWN);
  }

  private Object construct(@Nullable Object[] values, long seen) throws Throwable {
    for (long missing = defaulted & ~seen; missing != 0; missing &= missing - 1) {
      int index = Long.numberOfTrailingZeros(missing);
      values[index] = codecs[index].absent();
    }
    return (Object) constructor.invokeExact(values);
  }
}
