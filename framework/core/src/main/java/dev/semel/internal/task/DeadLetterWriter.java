package dev.semel.internal.task;

import dev.semel.BadRecordException;
import dev.semel.internal.failure.DeadLetter;
import dev.semel.internal.failure.Policies;
import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.record.RecordContext;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes one task's dead letters, keeps them under the pipeline's ceiling, and logs them. */
final class DeadLetterWriter {
  private static final Logger LOG = LoggerFactory.getLogger(DeadLetterWriter.class);
  private static final long REPORT_NANOS = TimeUnit.SECONDS.toNanos(10);
  private static final int MAX_LOGGED_CHARS = 300;

  private final TaskEnvironment environment;
  private final Policies policies;
  private final TaskId task;
  private final TaskSink sink;

  /** How many dead letters the task has had beyond their share. */
  private double excess;

  private int unreported;
  private @Nullable DeadLetter latest;
  private long nextReportNanos;

  DeadLetterWriter(TaskEnvironment environment, TaskId task, TaskSink sink, long thousandths) {
    this.environment = environment;
    this.policies = environment.plan().policies();
    this.task = task;
    this.sink = sink;
    this.excess = thousandths / 1e3;
    this.nextReportNanos = environment.scheduler().nanos();
  }

  /**
   * Notes input, which earns its share. That is kept only for the records that are waiting, and may
   * yet fail.
   */
  void took(int records, int waiting) {
    excess = Math.max(-waiting, excess - records * policies.deadShare());
  }

  /** For the task of an outbox, whose sink keeps the count. */
  void setExcess(double counted) {
    excess = counted;
  }

  /** Returns the excess, for the stamp. */
  long thousandths() {
    return policies.deadBurst() == Policies.ANY_BURST ? 0 : Math.round(excess * 1e3);
  }

  /**
   * Throws a {@link BadRecordException} if the dead letter is above the ceiling, or cannot be
   * written.
   */
  void put(PendingRecord pendingRecord, StepFailure failure, int attempts) {
    if (!pendingRecord.redriven()
        && policies.deadBurst() != Policies.ANY_BURST
        && ++excess > policies.deadBurst()) {
      excess--;
      throw failure.of(
          pendingRecord,
          ("It would be one dead letter too many: the task %s has had %d more than a share of %s of its records. Mend the step, or"
                  + " raise maxDeadLetters.")
              .formatted(task, policies.deadBurst(), policies.deadShare()));
    }
    DeadLetter whole =
        new DeadLetter(
            pendingRecord.ofGeneration(
                pendingRecord.generationOr(environment.generation(task.stage()))),
            task.partition(),
            failure.step,
            failure.type(),
            failure.reason(),
            attempts,
            true);
    if (write(whole) != null && write(whole.truncated(false)) != null) {
      Rejection refusal = write(whole.truncated(true));
      if (refusal != null) {
        throw failure.of(
            pendingRecord, "Nor can it be a dead letter: " + refusal.getMessage() + ".");
      }
    }
    latest = whole;
    unreported++;
    environment.metrics().deadLetters.increment();
    reportIfDue();
  }

  private @Nullable Rejection write(DeadLetter dead) {
    try {
      sink.append(
          environment.plan().deadLetterTopic(),
          RecordContext.NO_TIMESTAMP,
          dead.pendingRecord().key(),
          dead.pendingRecord().value(),
          dead.headers());
      return null;
    } catch (Rejection e) {
      return e;
    }
  }

  void reportIfDue() {
    if (latest != null && environment.scheduler().nanos() - nextReportNanos >= 0) {
      report();
    }
  }

  void report() {
    DeadLetter last = latest;
    if (last != null) {
      String cause =
          last.cause()
              .substring(0, Math.min(last.cause().length(), MAX_LOGGED_CHARS))
              .replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", "?");
      LOG.warn(
          "The task {} has {} more for the topic {}. The latest, from {}, failed in the step '{}': {}",
          task,
          unreported,
          environment.plan().deadLetterTopic(),
          Objects.toString(last.pendingRecord().origin(), "a timer or window"),
          last.step(),
          cause);
      nextReportNanos = environment.scheduler().nanos() + REPORT_NANOS;
      unreported = 0;
      latest = null;
    }
  }
}
