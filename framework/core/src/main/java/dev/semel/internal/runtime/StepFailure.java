package dev.semel.internal.runtime;

import dev.semel.BadRecordException;
import dev.semel.Origin;
import dev.semel.internal.model.Rejection;
import java.util.Objects;

/** A step failed while a task was on some run of its journal. It never leaves the task. */
final class StepFailure extends Exception {
  private static final long serialVersionUID = 1L;

  /** Stands for a record that is not known, as when a whole batch fails. */
  static final int UNKNOWN = -1;

  /** The run's place in the journal. If the record is unknown, it is in this run or a later one. */
  final int runIndex;

  /** The record's index in the run's batch, or {@link #UNKNOWN}. */
  final int recordIndex;

  private final String step;

  StepFailure(int runIndex, int recordIndex, String step, Exception cause) {
    super(null, cause, false, false);
    this.runIndex = runIndex;
    this.recordIndex = recordIndex;
    this.step = step;
  }

  /** Blames one record. */
  BadRecordException at(Origin origin) {
    return report(
        "The record at %s failed in the step '%s': %s. Nothing of it is committed, and a restart"
            + " will stop here again until the step or the record is mended.",
        origin);
  }

  /** Blames the records from {@code first} on, none of which failed when tried alone. */
  BadRecordException from(Origin first) {
    return report(
        "A batch of records from %s on failed in the step '%s', though none of them fails alone:"
            + " %s. Nothing of them is committed.",
        first);
  }

  private BadRecordException report(String template, Origin origin) {
    Throwable cause = Objects.requireNonNull(getCause());
    boolean byUser = !(cause instanceof Rejection);
    String reason = byUser ? cause.toString() : String.valueOf(cause.getMessage());
    return new BadRecordException(
        template.formatted(origin, step, reason.replaceFirst("\\.$", "")),
        origin,
        step,
        byUser,
        byUser || cause.getCause() == null ? cause : cause.getCause());
  }
}
