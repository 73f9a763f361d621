package dev.semel.internal.outbox;

import dev.semel.Origin;
import dev.semel.internal.failure.Policies;
import dev.semel.internal.failure.Rule;
import dev.semel.internal.model.BadRecords;
import dev.semel.internal.model.Position;
import dev.semel.internal.shuffle.OutboxRows;
import dev.semel.internal.sink.RowChange;
import dev.semel.internal.sink.SinkFault;
import java.sql.SQLException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Finds the row that a database refuses, and applies the failure policy to it. A batch that fails
 * is halved, down to one row. The rows before that one are committed on the way, in order.
 */
final class Refusals {
  private static final int ANY_SIZE = 1 << 20;

  /** Its table may have changed since the first attempt looked at it. */
  private static final int RETRIES_OF_A_ROW = 1;

  /** These take about six seconds. */
  private static final int RETRIES_OF_RAISED = 7;

  private static final long FIRST_WAIT_MILLIS = 50;

  private final SinkContext context;
  private int maxRows = ANY_SIZE;

  /** How many rows are left of the last batch that failed. */
  private int suspects;

  private int attempts;
  private double excess;
  private @Nullable SinkFault verdict;

  Refusals(SinkContext context, double excess) {
    this.context = context;
    this.excess = excess;
  }

  /** Returns how many rejects there have been beyond their share. */
  double excess() {
    return excess;
  }

  int maxRows() {
    return maxRows;
  }

  /** Returns why the first row is to be set aside, or null if it is to be tried. */
  @Nullable SinkFault verdict() {
    return verdict;
  }

  void halve(int rows) {
    suspects = rows;
    maxRows = Math.max(1, rows / 2);
  }

  void written(int rows) {
    suspects = verdict != null ? 0 : Math.max(0, suspects - rows);
    maxRows = suspects > 0 ? Math.max(1, suspects / 2) : Math.min(ANY_SIZE, 2 * maxRows);
    excess =
        Math.max(
            0, excess + (verdict == null ? 0 : 1) - rows * context.plan().policies().deadShare());
    forgetRow();
  }

  /** Another row may be the first now. */
  void forgetRow() {
    attempts = 0;
    verdict = null;
  }

  /**
   * Hears that a row has failed alone, and returns how many milliseconds to wait before the next
   * transaction.
   *
   * @throws BadRecordException if it is to stop the pipeline
   */
  long refused(RowChange row, TopicPartition partition, Position at, SinkFault fault) {
    maxRows = 1;
    Policies policies = context.plan().policies();
    SQLException cause = new SQLException(fault.getMessage(), fault.code());
    Rule rule = policies.ruleFor(context.outbox().sender().id(), cause);
    if (++attempts <= rule.retries()) {
      return rule.backoffMillis(attempts);
    }
    boolean raised = fault.kind() == SinkFault.Kind.RAISED;
    if (attempts <= (raised ? RETRIES_OF_RAISED : RETRIES_OF_A_ROW)) {
      return raised ? FIRST_WAIT_MILLIS << (attempts - 1) : 0;
    }
    if (rule.deadLetter() && excess + 1 <= policies.deadBurst()) {
      verdict = fault;
      return 0;
    }
    Position after = at.row() == 0 ? Position.at(at.offset() + 1) : at.atRow(at.row() + 1);
    Origin origin = new Origin(partition.topic(), partition.partition(), at.offset(), at.row());
    Origin source = OutboxRows.originOf(row, String.join(" or ", context.outbox().inputs()));
    throw BadRecords.maker()
        .make(
            ("The database refuses the row at %s%s: %s The rows before it are written, and a restart will stop here again."
                    + " Mend the table, %s, or skip the row with: %s%s")
                .formatted(
                    origin,
                    source == null ? "" : ", made of the record at " + source,
                    fault.getMessage(),
                    rule.deadLetter()
                        ? "raise maxDeadLetters"
                        : "give the sink the policy deadLetter()",
                    context.moveCommand(partition),
                    after.text()),
            origin,
            context.outbox().sender().name(),
            false,
            cause);
  }
}
