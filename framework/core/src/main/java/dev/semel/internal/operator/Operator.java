package dev.semel.internal.operator;

import dev.semel.internal.model.SavepointParticipant;
import dev.semel.internal.record.RecordContext;
import org.jspecify.annotations.Nullable;

/**
 * One step of one task. It is called on the processing thread only, and hands its results straight
 * to {@link OperatorContext#next}.
 *
 * <p>An operator has three duties:
 *
 * <ol>
 *   <li>It keeps all that must outlast a crash in the states that its step declares in the plan.
 *   <li>It may hold records in its fields, but lets them go by {@link #beforeSavepoint}, and
 *       forgets them in {@link #rollBack}. Operators get those calls in the order of the plan.
 *   <li>It lets exceptions pass, its own and those of later steps. The task rolls back, and applies
 *       the failure policy.
 * </ol>
 *
 * <p>The chain does the rest, from what the plan says of the step. It counts the records, checks
 * their keys, knows which step is running when one fails or hangs, and copies a value that goes to
 * several steps.
 */
@FunctionalInterface
public interface Operator extends SavepointParticipant {
  void accept(RecordContext record, @Nullable Object value);

  /** Follows each run of records from one poll of one partition, and precedes any savepoint. */
  default void endOfRun() {}
}
