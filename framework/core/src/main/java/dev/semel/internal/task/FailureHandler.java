package dev.semel.internal.task;

import static java.util.Objects.requireNonNull;

import dev.semel.SemelException;
import dev.semel.internal.failure.DeadLetter;
import dev.semel.internal.failure.Rule;
import dev.semel.internal.model.CauseChain;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.operator.PendingRecords;
import dev.semel.internal.operator.Segment;
import dev.semel.internal.operator.TaskContext;
import dev.semel.internal.operator.Waiter;
import dev.semel.internal.plan.Chain;
import dev.semel.internal.plan.Plan;
import org.jspecify.annotations.Nullable;

/** Applies the pipeline's policies to one task's failed units, and lets redriven ones in again. */
final class FailureHandler {
  private final TaskEnvironment environment;
  private final Plan plan;
  private final TaskContext taskContext;
  private final Chain chain;
  private final DeadLetterWriter deadLetters;
  private final String redriveTopic;

  FailureHandler(
      TaskEnvironment environment,
      TaskContext taskContext,
      Chain chain,
      DeadLetterWriter deadLetters) {
    this.environment = environment;
    this.plan = environment.plan();
    this.taskContext = taskContext;
    this.chain = chain;
    this.deadLetters = deadLetters;
    this.redriveTopic = plan.redrivePartition().topic();
  }

  /**
   * Has a unit that failed, and is undone, wait for a retry or go to the dead letters.
   *
   * @throws BadRecordException if it is to stop the pipeline; the caller undoes what this has done
   * @throws SemelException if the step misused the API
   */
  void pass(WorkBatch unit, StepFailure failure) {
    Rejection rejection = CauseChain.find(Rejection.class, failure.thrown());
    Rejection.Scope scope = rejection == null ? Rejection.Scope.ANY_POLICY : rejection.scope();
    if (scope == Rejection.Scope.MISTAKE) {
      throw failure.ofTheCode();
    }
    Waiter waiter =
        unit instanceof WorkBatch.Turns turns ? turns.turns().get(unit.from()).waiter() : null;
    Waiter failed = waiter != null ? waiter : detach(unit);
    if (failed == null) {
      throw failure.at(unit.origin(unit.from()));
    }
    PendingRecord pendingRecord = failed.pendingRecord;
    Rule rule = plan.policies().ruleFor(failure.stepId, failure.thrown());
    int attempts = waiter == null ? 1 : waiter.attempts() + 1;
    PendingRecords pendingRecords = taskContext.pendingRecords();
    if (attempts <= rule.retries()
        && scope == Rejection.Scope.ANY_POLICY
        && pendingRecords != null) {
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

  private @Nullable Waiter detach(WorkBatch unit) {
    if (!(unit instanceof Run run)) {
      return unit instanceof WorkBatch.Firings ? taskContext.timers.detachNext() : null;
    }
    return isRedrive(run.batch())
        ? ownWaiter(run.batch(), run.from())
        : chain.source(run.batch().partition().topic()).detach(run.batch(), run.from());
  }

  /** Returns the segment that a stored pending record waits for. */
  Segment segment(String name) {
    Segment segment = taskContext.segment(name);
    if (segment == null) {
      throw new SemelException(
          "Records of the task %s still wait for the %s, which has left the pipeline. Run the earlier version with --to-end --keep-open first."
              .formatted(taskContext.id, name));
    }
    return segment;
  }

  boolean isRedrive(InputBatch batch) {
    return batch.partition().topic().equals(redriveTopic);
  }

  /** Lets in a record of the redrive topic, if it is for this task. */
  void redrive(InputBatch batch, int index) {
    Waiter waiter = ownWaiter(batch, index);
    if (waiter == null) {
      return;
    }
    waiter.segment.enter();
    PendingRecords pendingRecords = taskContext.pendingRecords();
    if (pendingRecords != null && pendingRecords.has(waiter.segment, waiter.pendingRecord.key())) {
      pendingRecords.add(waiter);
    } else {
      waiter.segment.resume(waiter.pendingRecord, waiter.hold);
    }
  }

  private @Nullable Waiter ownWaiter(InputBatch batch, int index) {
    PendingRecord pendingRecord = ownPendingRecord(batch, index);
    return pendingRecord == null ? null : segment(pendingRecord.segment()).redriven(pendingRecord);
  }

  /** Returns null for a record of the redrive topic that is not for this task. */
  @Nullable PendingRecord ownPendingRecord(InputBatch batch, int index) {
    DeadLetter dead;
    try {
      dead = DeadLetter.read(batch, index);
    } catch (SemelException newer) {
      throw new Rejection("it cannot be read", newer).within(Rejection.Scope.NO_POLICY);
    }
    if (dead == null || dead.task() != taskContext.id.partition()) {
      return null;
    }
    return taskContext.segment(dead.pendingRecord().segment()) == null
        ? null
        : dead.pendingRecord();
  }
}
