package dev.semel.internal.table;

import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.operator.Marks;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.StateSpec;
import org.jspecify.annotations.Nullable;

/** Passes on the rows that a step computes, and a tombstone only for a key that has had a row. */
final class Results {
  /** A step's cell for one key. */
  abstract static class Shown {
    /** Whether the last result of the key was a row. */
    boolean shown;
  }

  private final TopicSpec keys;
  private final OperatorContext context;

  Results(TopicSpec keys, OperatorContext context) {
    this.keys = keys;
    this.context = context;
  }

  static StateSpec marks(String step) {
    return Marks.state(step, "marks");
  }

  /** {@code cells} must have chosen the key's cell. It is deleted if it is {@code empty}. */
  void pass(byte[] key, @Nullable Object row, Shown cell, boolean empty, Cells cells) {
    boolean wasShown = cell.shown;
    if (empty || wasShown != (row != null)) {
      cells.set(empty ? null : cell);
      cell.shown = row != null;
    }
    if (row != null || wasShown) {
      context.next().accept(context.made(keys, key, TimeStatus.NO_TIME), row);
    }
  }
}
