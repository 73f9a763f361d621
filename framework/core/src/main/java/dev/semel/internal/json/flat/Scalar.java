package dev.semel.internal.json.flat;

import java.math.BigDecimal;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The types whose plainest JSON is read and written without Jackson. */
public enum Scalar {
  STRING,
  LONG,
  INT,
  BOOLEAN,
  DOUBLE,
  DECIMAL;

  private static final Map<Class<?>, Scalar> BY_TYPE =
      Map.of(
          String.class,
          STRING,
          long.class,
          LONG,
          Long.class,
          LONG,
          int.class,
          INT,
          Integer.class,
          INT,
          boolean.class,
          BOOLEAN,
          Boolean.class,
          BOOLEAN,
          double.class,
          DOUBLE,
          Double.class,
          DOUBLE,
          BigDecimal.class,
          DECIMAL);

  public static @Nullable Scalar of(Class<?> type) {
    return BY_TYPE.get(type);
  }
}
