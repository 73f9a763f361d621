package dev.semel.internal.table;

import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.Immutability;
import dev.semel.internal.state.KeyScope;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import java.util.Arrays;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/** Stores a table for queries, and passes on only the rows that have changed. */
public final class StoredRows implements Operator {
  private final Cells rows;
  private final Operator next;

  public StoredRows(StateSpec state, OperatorContext context) {
    this.rows = context.state().cells(state);
    this.next = context.next();
  }

  public static StateSpec state(String name, Serde<?> rows) {
    return new StateSpec(name, StateKind.StoredTable.ROWS, rows, null, null, 0);
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    byte[] encoded = value == null ? null : rows.codec().encode(value);
    rows.at(KeyScope.require(record.sourceKey()), record.batch(), record.index());
    if (!Arrays.equals(rows.encoded(), encoded)) {
      rows.set(
          encoded == null || Immutability.holdsForObject(value)
              ? value
              : rows.codec().decode(encoded));
      next.accept(record, value);
    }
  }
}
