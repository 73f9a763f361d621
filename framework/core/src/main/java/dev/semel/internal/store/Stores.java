package dev.semel.internal.store;

import dev.semel.internal.model.TaskId;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The stores of one instance, shared by its workers. Thread-safe. */
public interface Stores extends AutoCloseable {
  /**
   * Opens a task's store; one that is missing or cannot be read opens empty. Returns null while it
   * is open already.
   */
  @Nullable Store tryOpen(TaskId task);

  /** Returns the tasks that have a store here, open or not. */
  Set<TaskId> present();

  boolean isOpen(TaskId task);

  /**
   * Notes that a store lies unused, and returns when that was first noted since it was last open.
   * The note outlasts the process. For a store that is open or missing it returns the time given.
   */
  long unusedSince(TaskId task, long nowMillis);

  /** Deletes a task's store, unless it is open. */
  void delete(TaskId task);

  /** Closes every store that is still open. */
  @Override
  void close();
}
