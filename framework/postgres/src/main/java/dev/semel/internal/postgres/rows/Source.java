package dev.semel.internal.postgres.rows;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.type.TypeFactory;
import dev.semel.SemelException;
import dev.semel.internal.model.Rejection;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where one column's values come from: a field of a key or a value, or all of one.
 *
 * @param field its name in Java, or that of the column
 * @param getter null for the whole
 */
record Source(String field, JavaType type, @Nullable MethodHandle getter) {
  private static final TypeFactory TYPES = TypeFactory.defaultInstance();

  static Source whole(String column, Class<?> type) {
    return new Source(column, TYPES.constructType(type), null);
  }

  /** Returns a record's components, or the fields of a class and of its superclasses. */
  static List<Source> fieldsOf(Class<?> type) {
    List<Source> fields = new ArrayList<>();
    try {
      for (JavaType owner = TYPES.constructType(type);
          owner != null && ColumnType.hasFields(owner);
          owner = owner.getSuperClass()) {
        fields.addAll(0, ownFieldsOf(owner));
      }
    } catch (IllegalAccessException | InaccessibleObjectException e) {
      throw new SemelException(
          "The fields of %s cannot be read. Open its package to Semel.".formatted(type.getName()),
          e);
    }
    return fields;
  }

  private static List<Source> ownFieldsOf(JavaType owner) throws IllegalAccessException {
    List<Source> fields = new ArrayList<>();
    if (owner.isRecordType()) {
      for (RecordComponent component : owner.getRawClass().getRecordComponents()) {
        Method accessor = component.getAccessor();
        accessor.setAccessible(true);
        fields.add(
            of(
                component.getName(),
                component.getGenericType(),
                MethodHandles.lookup().unreflect(accessor),
                owner));
      }
      return fields;
    }
    for (Field field : owner.getRawClass().getDeclaredFields()) {
      if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0
          && !field.isSynthetic()) {
        field.setAccessible(true);
        fields.add(
            of(
                field.getName(),
                field.getGenericType(),
                MethodHandles.lookup().unreflectGetter(field),
                owner));
      }
    }
    return fields;
  }

  private static Source of(String name, Type type, MethodHandle getter, JavaType owner) {
    return new Source(
        name,
        TYPES.resolveMemberType(type, owner.getBindings()),
        getter.asType(MethodType.genericMethodType(1)));
  }

  @Nullable Object read(Object owner) {
    try {
      return getter == null ? owner : (Object) getter.invokeExact(owner);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new Rejection("its field " + field + " cannot be read", e);
    }
  }
}
