package dev.semel.internal.steps;

import dev.semel.internal.record.RecordContext;
import org.jspecify.annotations.Nullable;

/** An author's function, adapted to take a record in flight. */
@FunctionalInterface
public interface RecordFunction<R extends @Nullable Object> {
  R apply(RecordContext record, @Nullable Object value);
}
