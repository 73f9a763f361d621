package dev.semel.internal.operator;

import dev.semel.internal.record.RecordContext;
import org.jspecify.annotations.Nullable;

/** A step with two inputs that it tells apart. {@link #accept} gets those of the left one. */
public interface TwoInputOperator extends Operator {
  void acceptRight(RecordContext record, @Nullable Object value);
}
