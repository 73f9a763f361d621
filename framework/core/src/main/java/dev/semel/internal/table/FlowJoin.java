package dev.semel.internal.table;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.TwoInputOperator;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.state.ByteReader;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.KeyScope;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.ValueCodec;
import dev.semel.internal.steps.Joiner;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Joins each record of a flow to the row that its key has now. The right input gets the rows. */
public final class FlowJoin implements TwoInputOperator {
  private final Cells rows;
  private final ValueCodec codec;
  private final Joiner joiner;
  private final Operator next;

  public FlowJoin(Side table, Joiner joiner, OperatorContext context) {
    this.rows =
        Layout.<Row>cells(state(table), Row::write, in -> requireNonNull(Row.read(in)), context);
    this.codec = table.codec(context);
    this.joiner = joiner;
    this.next = context.next();
  }

  public static StateSpec state(Side table) {
    return StateSpec.ofBytes(table.join(), StateKind.BuiltIn.JOINED_ROWS)
        .holding(Map.of(table.codecName(), table.rows()));
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    Row row = (Row) choose(record).peek();
    if (row != null || joiner.keepsUnmatched()) {
      next.accept(record, joiner.function().apply(value, row == null ? null : row.value(codec)));
    }
  }

  @Override
  public void acceptRight(RecordContext record, @Nullable Object value) {
    ByteReader message = (ByteReader) requireNonNull(value);
    message.get(); // The side.
    choose(record).set(Row.read(message));
  }

  private Cells choose(RecordContext record) {
    return rows.at(KeyScope.require(record.sourceKey()), record.batch(), record.index());
  }
}
