package dev.semel.internal.task;

import dev.semel.BadRecordException;
import dev.semel.Origin;
import dev.semel.SemelException;
import dev.semel.internal.key.Texts;
import dev.semel.internal.model.BadRecords;
import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.model.Rejection;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A step failed while a task was on some batch of its journal. It never leaves the task. */
final class StepFailure extends Exception {
  private static final long serialVersionUID = 1L;

  /** Stands for a unit that is not known, as when a whole batch fails, and for no one step. */
  static final int UNKNOWN = -1;

  private static final String STOPS_AGAIN =
      "Nothing of it is committed, and a restart will stop here again until the step or the record is mended.";

  /** The batch's place in the journal. If the unit is unknown, it is there or later. */
  final int batchIndex;

  /** The unit's index in the batch, or {@link #UNKNOWN}. */
  final int unitIndex;

  final int stepId;
  final String step;
  private final transient Supplier<String> lastFiring;

  StepFailure(
      int workIndex,
      int unitIndex,
      int stepId,
      String step,
      Supplier<String> lastFiring,
      Exception cause) {
    super(null, cause, false, false);
    this.batchIndex = workIndex;
    this.unitIndex = unitIndex;
    this.stepId = stepId;
    this.step = step;
    this.lastFiring = lastFiring;
  }

  Throwable thrown() {
    return Objects.requireNonNull(getCause());
  }

  /** Returns what user code or a serde threw, or else Semel's own refusal. */
  private Throwable root() {
    Throwable thrown = thrown();
    return thrown instanceof Rejection && thrown.getCause() != null ? thrown.getCause() : thrown;
  }

  String type() {
    return (root() instanceof Rejection ? BadRecordException.class : root().getClass()).getName();
  }

  String reason() {
    return thrown() instanceof Rejection
        ? String.valueOf(thrown().getMessage())
        : thrown().toString();
  }

  /** Blames the step, and no record. */
  SemelException ofTheCode() {
    return new SemelException(
        "The step '%s' misuses Semel's API, so no policy applies: %s".formatted(step, reason()),
        thrown());
  }

  /** Blames one record or, with no origin, one firing. */
  BadRecordException at(@Nullable Origin origin) {
    return report(subjectAt(origin), origin, STOPS_AGAIN);
  }

  /** As {@link #at}, for one that could be kept neither for a retry nor as a dead letter. */
  BadRecordException beyondItsPolicy(@Nullable Origin origin, String obstacle) {
    return report(
        subjectAt(origin),
        origin,
        "Its failure policy cannot be applied: %s. %s"
            .formatted(withoutStop(obstacle), STOPS_AGAIN));
  }

  private String subjectAt(@Nullable Origin origin) {
    return origin == null ? lastFiring.get() : "The record at " + origin;
  }

  private static String withoutStop(String sentence) {
    return sentence.replaceFirst("\\.$", "");
  }

  /** Blames a record that has waited. {@code outcome} is the sentences that follow the cause. */
  BadRecordException of(PendingRecord pendingRecord, String outcome) {
    byte[] key = pendingRecord.key();
    String subject =
        pendingRecord.origin() != null
            ? "The record at " + pendingRecord.origin()
            : "A timer, a window or a result of the key "
                + Texts.printable(key == null ? new byte[0] : key);
    return report(subject, pendingRecord.origin(), outcome);
  }

  private BadRecordException report(String subject, @Nullable Origin origin, String outcome) {
    return BadRecords.maker()
        .make(
            "%s failed in the step '%s': %s. %s"
                .formatted(subject, step, withoutStop(reason()), outcome),
            origin,
            step,
            !(thrown() instanceof Rejection),
            root());
  }
}
