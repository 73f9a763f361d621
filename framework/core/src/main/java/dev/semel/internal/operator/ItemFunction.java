package dev.semel.internal.operator;

import org.jspecify.annotations.Nullable;

/** An author's function, adapted to take a record in flight. */
@FunctionalInterface
public interface ItemFunction<R extends @Nullable Object> {
  R apply(Item item, @Nullable Object value);
}
