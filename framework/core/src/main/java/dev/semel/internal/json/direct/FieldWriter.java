package dev.semel.internal.json.direct;

import com.fasterxml.jackson.databind.ser.BeanPropertyWriter;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.List;

/** Writes the members of an object. */
final class FieldWriter {
  /**
   * One member.
   *
   * @param label its name, with a comma before it and the colon
   * @param getter of type {@code (Object)long} if it is {@code whole}, and else {@code
   *     (Object)Object}
   */
  record Property(Label label, MethodHandle getter, boolean whole, boolean skipsNull, Codec codec) {
    static Property of(BeanPropertyWriter property, Codec codec) throws IllegalAccessException {
      // Jackson has made it accessible.
      Member source = property.getMember().getMember();
      MethodHandle getter =
          source instanceof Method method
              ? MethodHandles.lookup().unreflect(method)
              : MethodHandles.lookup().unreflectGetter((Field) source);
      Class<?> type = getter.type().returnType();
      boolean whole = type == long.class || type == int.class;
      return new Property(
          new Label(",\"" + property.getName() + "\":"),
          getter.asType(MethodType.methodType(whole ? long.class : Object.class, Object.class)),
          whole,
          property.willSuppressNulls(),
          codec);
    }
  }

  private final Property[] members;

  FieldWriter(List<Property> members) {
    this.members = members.toArray(Property[]::new);
  }

  boolean write(Object object, Output out) throws Throwable {
    for (Property member : members) {
      if (member.whole) {
        if (!out.put(member.label)) {
          return false;
        }
        out.putWhole((long) member.getter.invokeExact(object));
      } else {
        Object value = (Object) member.getter.invokeExact(object);
        if (!(value == null && member.skipsNull)
            && !(out.put(member.label) && out.putValue(member.codec, value))) {
          return false;
        }
      }
    }
    return true;
  }
}
