package dev.semel.internal.restore;

import dev.semel.internal.control.Deployment;
import dev.semel.internal.kafka.Clients;
import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.snapshot.Snapshots;
import org.jspecify.annotations.Nullable;

/** What restores and standbys may use of their instance. Every part is thread-safe. */
public record RestoreContext(
    Plan plan,
    Deployment deployment,
    Clients clients,
    StoreRegistry stores,
    @Nullable Snapshots snapshots,
    Scheduler scheduler) {
  /** Notes that a task's store has failed. */
  public void noteFailed(TaskId task) {
    if (snapshots != null) {
      snapshots.noteFailed(task);
    }
  }
}
