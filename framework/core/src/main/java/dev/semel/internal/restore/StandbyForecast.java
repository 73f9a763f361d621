package dev.semel.internal.restore;

import dev.semel.internal.assignment.RangeForecast;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.worker.InstanceContext;
import java.util.Collection;
import java.util.Set;
import java.util.TreeSet;

/**
 * The standbys that an instance chooses for itself, under the consumer protocol. Standby thread.
 */
final class StandbyForecast {
  private final InstanceContext context;
  private Set<TaskId> tasks = Set.of();

  StandbyForecast(InstanceContext context) {
    this.context = context;
  }

  boolean applies() {
    return !context.clientSettings().classicProtocol() && context.settings().standbyReplicas() > 0;
  }

  Set<TaskId> tasks() {
    return tasks;
  }

  void update() {
    if (!applies()) {
      return;
    }
    Settings settings = context.settings();
    Collection<String> members = context.clients().cluster().members().values();
    Set<TaskId> found = new TreeSet<>();
    for (Stage stage : context.plan().stages()) {
      int count = context.deployment().tasks(stage.name());
      for (int i = 0; stage.stateful() && i < context.budget().workers(); i++) {
        String worker = context.identity(i).groupInstanceId();
        RangeForecast.of(
                worker, members, context.budget().workers(), settings.standbyReplicas(), count)
            .stream()
            .forEach(partition -> found.add(new TaskId(stage.name(), partition)));
      }
    }
    tasks = found;
  }
}
