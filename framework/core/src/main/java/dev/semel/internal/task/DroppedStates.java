package dev.semel.internal.task;

import dev.semel.internal.plan.Stage;
import dev.semel.internal.state.TaskState;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Deletes one task's entries of the states that have been dropped. */
final class DroppedStates {
  private static final int ENTRIES_PER_PURGE = 500;

  private final Deque<Integer> dropped;
  private final @Nullable TaskState state;
  private byte @Nullable [] from;

  DroppedStates(TaskEnvironment environment, Stage stage, @Nullable TaskState state) {
    this.dropped =
        new ArrayDeque<>(state == null ? List.of() : environment.droppedStates(stage.name()));
    this.state = state;
  }

  boolean due() {
    return !dropped.isEmpty();
  }

  /** What a rollback brings back is left for the next tenure. */
  void purgeSome() {
    if (state != null && due()) {
      from = state.purge(dropped.getFirst(), from, ENTRIES_PER_PURGE);
      if (from == null) {
        dropped.removeFirst();
      }
    }
  }
}
