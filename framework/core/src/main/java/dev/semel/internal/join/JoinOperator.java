package dev.semel.internal.join;

import dev.semel.Origin;
import dev.semel.internal.key.Texts;
import dev.semel.internal.model.Fault;
import dev.semel.internal.model.Partitioning;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.operator.Cause;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.TwoInputOperator;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.state.KeyScope;
import org.jspecify.annotations.Nullable;

/**
 * What the joins share: each record's key must be where the other flow has it, and a result takes
 * the position of the record that caused it.
 */
abstract class JoinOperator implements TwoInputOperator {
  /** A key is not where the other flow's records with it are. That is no one record's fault. */
  private static final class Misplaced extends Fault {
    private static final long serialVersionUID = 1L;

    Misplaced(String message) {
      super(message, null);
    }
  }

  private final String name;
  private final TaskId task;
  private final int tasks;
  private final OperatorContext site;
  private final Cause cause;
  private final Operator left = (record, value) -> left(record, keyOf(record), value);
  private final Operator right = (record, value) -> right(record, keyOf(record), value);

  JoinOperator(JoinStep step, OperatorContext context) {
    this.name = step.spec().name();
    this.task = context.task().id;
    this.tasks = context.task().pipeline.tasks(task.stage());
    this.site = context;
    this.cause = context.task().cause;
  }

  abstract void left(RecordContext record, byte[] key, @Nullable Object value);

  abstract void right(RecordContext record, byte[] key, @Nullable Object value);

  @Override
  public final void accept(RecordContext record, @Nullable Object value) {
    take(record, value, left);
  }

  @Override
  public final void acceptRight(RecordContext record, @Nullable Object value) {
    take(record, value, right);
  }

  private void take(RecordContext record, @Nullable Object value, Operator side) {
    if (site.redriven(record)) {
      cause.duringRedrive(site.step(), () -> cause.during(record, value, side));
    } else {
      cause.during(record, value, side);
    }
  }

  private byte[] keyOf(RecordContext record) {
    byte[] key = KeyScope.require(record.sourceKey());
    if (Partitioning.of(key, tasks) != task.partition()) {
      throw misplaced(record, key);
    }
    return key;
  }

  private Misplaced misplaced(RecordContext record, byte[] key) {
    Origin origin = record.origin();
    return new Misplaced(
        ("The join '%s' would miss matches: %s has the key %s in partition %d, and Kafka's Java"
                + " producer puts that key in partition %d. Another partitioner has placed it. Shuffle"
                + " that flow before the join.")
            .formatted(
                name,
                origin == null
                    ? "an input of the stage " + task.stage()
                    : "the topic " + origin.topic(),
                Texts.printable(key),
                task.partition(),
                Partitioning.of(key, tasks)));
  }
}
