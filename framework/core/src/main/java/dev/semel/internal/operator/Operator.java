package dev.semel.internal.operator;

import dev.semel.internal.record.RecordContext;
import org.jspecify.annotations.Nullable;

/**
 * One step of one task. It is called on the processing thread only, and hands its results straight
 * to the steps after it.
 *
 * <p>An operator may hold records back, but not across a cut: once every operator has had {@link
 * #beforeSavepoint}, in the order of the plan, all effects of the input so far are in the task's outputs
 * and state.
 */
@FunctionalInterface
public interface Operator {
  void accept(RecordContext record, @Nullable Object value);

  /** Follows each run of records from one poll of one partition. */
  default void endOfRun() {}

  /** Precedes each savepoint, of which a cut is one, and follows an {@link #endOfRun}. */
  default void beforeSavepoint() {}

  /** Follows a {@link #beforeSavepoint} if nothing has failed since. */
  default void saved() {}

  /** Forgets whatever is held back, because the task returns to its last savepoint. */
  default void rollBack() {}
}
