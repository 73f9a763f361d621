package dev.semel.internal.task;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Deletes one task's entries of the states that have been dropped. */
final class CleanupWork implements WorkSource {
  private static final int ENTRIES_PER_PURGE = 500;

  private final TaskParts parts;
  private final OpenEpoch epoch;
  private final Deque<Integer> dropped;
  private byte @Nullable [] from;

  CleanupWork(TaskParts parts, OpenEpoch epoch) {
    this.parts = parts;
    this.epoch = epoch;
    this.dropped =
        new ArrayDeque<>(
            parts.state == null ? List.of() : parts.environment.droppedStates(parts.stage.name()));
  }

  @Override
  public boolean ready(boolean onWallClockToo) {
    return onWallClockToo && unfinished() && parts.hasRoom();
  }

  @Override
  public void run(long maxBytes) {
    epoch.process(new WorkBatch.Action(this::purgeSome), maxBytes);
  }

  @Override
  public boolean unfinished() {
    return !dropped.isEmpty();
  }

  /** What a rollback brings back is left for the next tenure. */
  private void purgeSome() {
    if (unfinished()) {
      from = requireNonNull(parts.state).purge(dropped.getFirst(), from, ENTRIES_PER_PURGE);
      if (from == null) {
        dropped.removeFirst();
      }
    }
  }
}
