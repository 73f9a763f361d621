package dev.semel.internal.runtime;

import dev.semel.internal.kafka.RangeForecast;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.settings.Settings;
import java.util.Collection;
import java.util.Set;
import java.util.TreeSet;

/**
 * The standbys that an instance chooses for itself, under the consumer protocol. Standby thread.
 */
final class StandbyForecast {
  private final Environment environment;
  private Set<TaskId> tasks = Set.of();

  StandbyForecast(Environment environment) {
    this.environment = environment;
  }

  boolean applies() {
    return !environment.clientSettings().classicProtocol()
        && environment.settings().standbyReplicas() > 0;
  }

  Set<TaskId> tasks() {
    return tasks;
  }

  void update() {
    if (!applies()) {
      return;
    }
    Settings settings = environment.settings();
    Collection<String> members = environment.clients().cluster().members().values();
    Set<TaskId> found = new TreeSet<>();
    for (Stage stage : environment.plan().stages()) {
      int count = environment.deployment().tasks(stage.name());
      for (int i = 0; stage.stateful() && i < environment.budget().workers(); i++) {
        String worker = environment.identity(i).groupInstanceId();
        RangeForecast.of(
                worker, members, environment.budget().workers(), settings.standbyReplicas(), count)
            .stream()
            .forEach(partition -> found.add(new TaskId(stage.name(), partition)));
      }
    }
    tasks = found;
  }
}
