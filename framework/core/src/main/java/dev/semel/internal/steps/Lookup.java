package dev.semel.internal.steps;

import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.record.TopicSpec;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Joins each record to a row of a table that the instance holds whole. */
public final class Lookup implements Operator {
  private final LookupView rows;
  private final Function<@Nullable Object, @Nullable Object> keyOf;
  private final Joiner joiner;
  private final Operator next;

  public Lookup(
      TopicSpec table,
      Function<@Nullable Object, @Nullable Object> keyOf,
      Joiner joiner,
      OperatorContext context) {
    this.rows = new LookupView(table, context);
    this.keyOf = keyOf;
    this.joiner = joiner;
    this.next = context.next();
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    Object row = rows.get(keyOf.apply(value));
    if (row != null || joiner.keepsUnmatched()) {
      next.accept(record, joiner.function().apply(value, row));
    }
  }
}
