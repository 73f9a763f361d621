package dev.semel.internal.task;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.failure.Rule;
import dev.semel.internal.model.CauseChain;
import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.operator.PendingRecords;
import dev.semel.internal.operator.TaskContext;
import dev.semel.internal.operator.Waiter;
import org.jspecify.annotations.Nullable;

/** Applies the pipeline's failure policies to one task's failed units of work. */
final class FailureHandler {
  private final TaskEnvironment environment;
  private final @Nullable PendingRecords pendingRecords;
  private final TaskContext task;
  private final DeadLetterWriter deadLetters;

  FailureHandler(TaskEnvironment environment, TaskContext task, DeadLetterWriter deadLetters) {
    this.environment = environment;
    this.task = task;
    this.pendingRecords = task.pendingRecords();
    this.deadLetters = deadLetters;
  }

  /**
   * Has a unit that failed, and is undone, wait for a retry or go to the dead letters.
   *
   * @throws BadRecordException if it is to stop the pipeline; the caller undoes what this has done
   * @throws SemelException if the step misused the API
   */
  void handle(WorkBatch unit, StepFailure failure) {
    Rejection rejection = CauseChain.find(Rejection.class, failure.thrown());
    Rejection.Scope scope = rejection == null ? Rejection.Scope.ANY_POLICY : rejection.scope();
    if (scope == Rejection.Scope.MISTAKE) {
      throw failure.ofTheCode();
    }
    Waiter waiter =
        unit instanceof WorkBatch.Turns turns ? turns.turns().get(unit.from()).waiter() : null;
    Waiter failed = waiter != null ? waiter : unit.detach(unit.from());
    if (failed == null) {
      throw failure.at(unit.origin(unit.from()));
    }
    PendingRecord pendingRecord = failed.pendingRecord;
    Rule rule = environment.plan().policies().ruleFor(failure.stepId, failure.thrown());
    int attempts = waiter == null ? 1 : waiter.attempts() + 1;
    if (attempts <= rule.retries()
        && scope == Rejection.Scope.ANY_POLICY
        && pendingRecords != null) {
      if (waiter == null && failed.segment.covers(pendingRecord.key())) {
        return;
      }
      if (waiter == null) {
        pendingRecords.add(failed);
      }
      environment.metrics().retries.increment();
      pendingRecords.postpone(
          failed, environment.scheduler().millis() + rule.backoffMillis(attempts));
    } else if ((rule.deadLetter() || pendingRecord.redriven())
        && scope != Rejection.Scope.NO_POLICY) {
      // A redriven one cannot be mended or skipped where it lies, so it must not stop the pipeline.
      deadLetters.put(pendingRecord, failure, attempts);
      if (!pendingRecord.redriven()) {
        task.deadLettered(failed);
      }
      if (waiter != null) {
        requireNonNull(pendingRecords).remove(waiter);
      }
    } else if (waiter == null) {
      throw failure.at(pendingRecord.origin());
    } else {
      throw failure.of(
          pendingRecord,
          "That was its attempt %d. It is kept, and a restart will try it again."
              .formatted(attempts));
    }
  }
}
