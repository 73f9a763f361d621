package dev.semel.internal.model;

/**
 * A part of a task that returns to the last savepoint when a step fails. Whatever a record changes
 * must be one, or lie in one, or the record's replay would change it twice. Processing thread only.
 */
public interface SavepointParticipant {
  /**
   * Lets go of what it holds back, or writes it to state. If this throws, the savepoint fails.
   * Every cut is a savepoint.
   */
  default void beforeSavepoint() {}

  /** Follows once all have had {@link #beforeSavepoint}. It must not fail. */
  default void saved() {}

  /** Forgets all that has happened since {@link #saved}. */
  default void rollBack() {}
}
