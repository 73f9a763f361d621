package dev.semel.internal.state;

import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;

/** Tells the objects that cannot change in place, and so need no watching, from all others. */
public final class Immutability {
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

  private static final ClassValue<Boolean> VERDICTS =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return proven(type, new HashSet<>());
        }
      };

  private Immutability() {}

  public static boolean holdsFor(Class<?> type) {
    return VERDICTS.get(type);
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
