package dev.semel.internal.model;

import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/** Reads fields that have been made accessible. */
public final class FieldValues {
  private FieldValues() {}

  /** The owner of a static field is null. */
  public static @Nullable Object read(Field field, @Nullable Object owner) {
    try {
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(field + " was accessible", e);
    }
  }
}
