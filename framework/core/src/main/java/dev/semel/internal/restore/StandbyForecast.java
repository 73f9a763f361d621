package dev.semel.internal.restore;

import dev.semel.internal.assignment.RangeForecast;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.plan.Stage;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * The standbys that an instance chooses for itself, under the consumer protocol. Standby thread.
 */
public final class StandbyForecast {
  private final RestoreContext context;
  private final List<String> workers;
  private final int replicas;
  private Set<TaskId> tasks = Set.of();

  /**
   * Makes no forecast yet.
   *
   * @param workers the {@code group.instance.id} of each of the instance's workers
   * @param replicas 0 under the classic protocol, where the assignor chooses
   */
  public StandbyForecast(RestoreContext context, List<String> workers, int replicas) {
    this.context = context;
    this.workers = workers;
    this.replicas = replicas;
  }

  boolean applies() {
    return replicas > 0;
  }

  Set<TaskId> tasks() {
    return tasks;
  }

  void update() {
    if (!applies()) {
      return;
    }

    Collection<String> members = context.clients().cluster().members().values();
    Set<TaskId> found = new TreeSet<>();
    for (Stage stage : context.plan().stages()) {
      int count = context.deployment().tasks(stage.name());
      for (String worker : stage.stateful() ? workers : List.<String>of()) {
        RangeForecast.of(worker, members, workers.size(), replicas, count).stream()
            .forEach(partition -> found.add(new TaskId(stage.name(), partition)));
      }
    }
    tasks = found;
  }
}
