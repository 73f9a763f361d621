package dev.semel.internal.json.jackson;

import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.databind.DatabindContext;
import com.fasterxml.jackson.databind.util.ClassUtil;
import java.lang.reflect.Modifier;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * How JSON says that a value is of a subtype of what was declared. A member of a sealed type has
 * its short name in {@link #MEMBER}, and any other subclass its full name in {@link #SUBCLASS}.
 */
public final class Subtypes {
  public static final String MEMBER = "@type";
  public static final String SUBCLASS = "@subclass";

  private static final ClassValue<Map<String, Class<?>>> MEMBERS =
      new ClassValue<>() {
        @Override
        protected Map<String, Class<?>> computeValue(Class<?> sealed) {
          Map<String, Class<?>> members = new TreeMap<>();
          Set<String> shared = new HashSet<>();
          collect(sealed, members, shared);
          members.keySet().removeAll(shared);
          return Collections.unmodifiableMap(members);
        }
      };

  /** Keys the attribute that is set while a value with a {@link #SUBCLASS} is written or read. */
  private static final Object IN_SUBCLASS = new Object();

  private Subtypes() {}

  public static boolean isInSubclass(DatabindContext context) {
    return context.getAttribute(IN_SUBCLASS) instanceof Boolean inside && inside;
  }

  /** Returns what it was, for the caller to put back. */
  public static boolean setInSubclass(DatabindContext context, boolean inside) {
    boolean before = isInSubclass(context);
    context.setAttribute(IN_SUBCLASS, inside);
    return before;
  }

  /** Returns by name the classes that a type permits at any depth, less those that share a name. */
  public static Map<String, Class<?>> membersOf(Class<?> type) {
    return MEMBERS.get(type);
  }

  private static void collect(Class<?> type, Map<String, Class<?>> members, Set<String> shared) {
    if (!type.isSealed() || type.isEnum()) {
      return;
    }
    for (Class<?> member : type.getPermittedSubclasses()) {
      if (!isAbstract(member)) {
        Class<?> other = members.put(nameOf(member), member);
        if (other != null && other != member) {
          shared.add(nameOf(member));
        }
      }
      collect(member, members, shared);
    }
  }

  public static String nameOf(Class<?> member) {
    JsonTypeName given = member.getDeclaredAnnotation(JsonTypeName.class);
    return given == null || given.value().isEmpty() ? member.getSimpleName() : given.value();
  }

  public static boolean isAbstract(Class<?> type) {
    return Modifier.isAbstract(type.getModifiers()) && !type.isEnum();
  }

  /** A type of the JDK has too many subtypes to let a document choose among them. */
  public static boolean mayHaveAny(Class<?> type) {
    return !Modifier.isFinal(type.getModifiers()) && !ClassUtil.isJDKClass(type) && !type.isEnum();
  }
}
