package dev.semel.internal.runtime;

import dev.semel.BadRecordException;
import dev.semel.Origin;
import dev.semel.internal.model.Rejection;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A step failed while a task was on some stretch of its journal. It never leaves the task. */
final class StepFailure extends Exception {
  private static final long serialVersionUID = 1L;

  /** Stands for a unit that is not known, as when a whole batch fails. */
  static final int UNKNOWN = -1;

  /** The stretch's place in the journal. If the unit is unknown, it is there or later. */
  final int stretchIndex;

  /** The unit's index in the stretch, or {@link #UNKNOWN}. */
  final int unitIndex;

  private final String step;
  private final String lastFiring;

  StepFailure(int stretchIndex, int unitIndex, String step, String lastFiring, Exception cause) {
    super(null, cause, false, false);
    this.stretchIndex = stretchIndex;
    this.unitIndex = unitIndex;
    this.step = step;
    this.lastFiring = lastFiring;
  }

  /** Blames one record or, with no origin, one firing. */
  BadRecordException at(@Nullable Origin origin) {
    return report(
        "%s failed in the step '%s': %s. Nothing of it is committed, and a restart"
            + " will stop here again until the step or the record is mended.",
        origin == null ? lastFiring : "The record at " + origin, origin);
  }

  /** Blames all from {@code first} on, none of which failed when tried alone. */
  BadRecordException from(@Nullable Origin first) {
    return report(
        "A batch of %s failed in the step '%s', though none of them fails alone:"
            + " %s. Nothing of them is committed.",
        first == null ? "timers or windows" : "records from " + first + " on", first);
  }

  private BadRecordException report(String template, String subject, @Nullable Origin origin) {
    Throwable cause = Objects.requireNonNull(getCause());
    boolean byUser = !(cause instanceof Rejection);
    String reason = byUser ? cause.toString() : String.valueOf(cause.getMessage());
    return new BadRecordException(
        template.formatted(subject, step, reason.replaceFirst("\\.$", "")),
        origin,
        step,
        byUser,
        byUser || cause.getCause() == null ? cause : cause.getCause());
  }
}
