package dev.semel.internal.runtime;

import static java.util.Objects.requireNonNull;

import dev.semel.SemelException;
import dev.semel.internal.failure.DeadLetter;
import dev.semel.internal.failure.Rule;
import dev.semel.internal.model.CauseChain;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Letter;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.operator.Segment;
import dev.semel.internal.operator.Waiter;
import dev.semel.internal.operator.WaitingRoom;
import dev.semel.internal.operator.Workshop;
import dev.semel.internal.plan.Chain;
import dev.semel.internal.plan.Plan;
import org.jspecify.annotations.Nullable;

/** Applies the pipeline's policies to one task's failed units, and lets redriven ones in again. */
final class Verdicts {
  private final Environment environment;
  private final Plan plan;
  private final Workshop shop;
  private final Chain chain;
  private final DeadLetterBox box;
  private final String redriveTopic;

  Verdicts(Environment environment, Workshop shop, Chain chain, DeadLetterBox box) {
    this.environment = environment;
    this.plan = environment.plan();
    this.shop = shop;
    this.chain = chain;
    this.box = box;
    this.redriveTopic = plan.redrivePartition().topic();
  }

  /**
   * Has a unit that failed, and is undone, wait for a retry or go to the dead letters.
   *
   * @throws BadRecordException if it is to stop the pipeline; the caller undoes what this has done
   * @throws SemelException if the step misused the API
   */
  void pass(Stretch unit, StepFailure failure) {
    Rejection rejection = CauseChain.find(Rejection.class, failure.thrown());
    Rejection.Scope scope = rejection == null ? Rejection.Scope.ANY_POLICY : rejection.scope();
    if (scope == Rejection.Scope.MISTAKE) {
      throw failure.ofTheCode();
    }
    Waiter waiter =
        unit instanceof Stretch.Turns turns ? turns.turns().get(unit.from()).waiter() : null;
    Waiter failed = waiter != null ? waiter : detach(unit);
    if (failed == null) {
      throw failure.at(unit.origin(unit.from()));
    }
    Letter letter = failed.letter;
    Rule rule = plan.policies().ruleFor(failure.stepId, failure.thrown());
    int attempts = waiter == null ? 1 : waiter.attempts() + 1;
    WaitingRoom room = shop.room();
    if (attempts <= rule.retries() && scope == Rejection.Scope.ANY_POLICY && room != null) {
      if (waiter == null) {
        room.add(failed);
      }
      environment.vitals().retries.increment();
      room.postpone(failed, environment.scheduler().millis() + rule.backoffMillis(attempts));
    } else if ((rule.deadLetter() || letter.redriven()) && scope != Rejection.Scope.NO_POLICY) {
      // A redriven one cannot be mended or skipped where it lies, so it must not stop the pipeline.
      box.put(letter, failure, attempts);
      if (waiter != null) {
        requireNonNull(room).remove(waiter);
      }
    } else if (waiter == null) {
      throw failure.at(letter.origin());
    } else {
      throw failure.of(
          letter,
          "That was its attempt %d. It is kept, and a restart will try it again."
              .formatted(attempts));
    }
  }

  private @Nullable Waiter detach(Stretch unit) {
    if (!(unit instanceof Run run)) {
      return unit instanceof Stretch.Firings ? shop.alarms.detachNext() : null;
    }
    return isRedrive(run.batch())
        ? ownWaiter(run.batch(), run.from())
        : chain.source(run.batch().partition().topic()).detach(run.batch(), run.from());
  }

  /** Returns the segment that a stored letter waits for. */
  Segment segment(String name) {
    Segment segment = shop.segment(name);
    if (segment == null) {
      throw new SemelException(
          "Records of the task %s still wait for the %s, which has left the pipeline. Run the earlier version with --to-end --keep-open first."
              .formatted(shop.task, name));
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
    WaitingRoom room = shop.room();
    if (room != null && room.has(waiter.segment, waiter.letter.key())) {
      room.add(waiter);
    } else {
      waiter.segment.resume(waiter.letter, waiter.hold);
    }
  }

  private @Nullable Waiter ownWaiter(InputBatch batch, int index) {
    Letter letter = ownLetter(batch, index);
    return letter == null ? null : segment(letter.segment()).redriven(letter);
  }

  /** Returns null for a record of the redrive topic that is not for this task. */
  @Nullable Letter ownLetter(InputBatch batch, int index) {
    DeadLetter dead;
    try {
      dead = DeadLetter.read(batch, index);
    } catch (SemelException newer) {
      throw new Rejection("it cannot be read", newer).within(Rejection.Scope.NO_POLICY);
    }
    if (dead == null || dead.task() != shop.task.partition()) {
      return null;
    }
    return shop.segment(dead.letter().segment()) == null ? null : dead.letter();
  }
}
