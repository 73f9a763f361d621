package dev.semel.internal.worker;

import dev.semel.internal.model.TaskId;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.plan.Plan;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Which partitions a worker has, and the tenure of each of its tasks. Poll thread only.
 *
 * <p>A tenure begins once all of a task's partitions are here. It is STARTING while its state is
 * restored, then RUNNING. One that is to commit before it goes is DRAINING until it has; any other
 * ends at once.
 */
final class Ownership {
  enum Phase {
    STARTING,
    RUNNING,
    DRAINING
  }

  private record Held(Tenure tenure, Phase phase) {}

  private final Plan plan;
  private final Set<TopicPartition> assigned = new HashSet<>();
  private final Map<TaskId, Held> held = new TreeMap<>();
  private Set<Tenure> tenures = Set.of();
  private long lastSerial;

  Ownership(Plan plan) {
    this.plan = plan;
  }

  void assign(Collection<TopicPartition> partitions) {
    assigned.addAll(partitions);
  }

  /** Gives up partitions, and returns the tenures that they belong to. */
  List<Tenure> unassign(Collection<TopicPartition> partitions) {
    assigned.removeAll(partitions);
    return tenures().stream()
        .filter(tenure -> !assigned.containsAll(plan.inputsOf(tenure.task())))
        .toList();
  }

  /** Begins a tenure for each task that has all its partitions and no tenure. */
  List<Tenure> beginTenures() {
    Set<TaskId> tasks = new TreeSet<>();
    assigned.stream().filter(p -> plan.reads(p.topic())).forEach(p -> tasks.add(plan.taskOf(p)));
    List<Tenure> begun = new ArrayList<>();
    for (TaskId task : tasks) {
      if (!held.containsKey(task) && assigned.containsAll(plan.inputsOf(task))) {
        Tenure tenure = new Tenure(task, ++lastSerial);
        held.put(task, new Held(tenure, Phase.STARTING));
        begun.add(tenure);
      }
    }
    listTenures();
    return begun;
  }

  /** Returns null for a tenure that has ended. */
  @Nullable Phase phase(Tenure tenure) {
    Held current = held.get(tenure.task());
    return current != null && current.tenure.equals(tenure) ? current.phase : null;
  }

  void move(Tenure tenure, Phase phase) {
    held.put(tenure.task(), new Held(tenure, phase));
  }

  void end(Tenure tenure) {
    if (phase(tenure) != null) {
      held.remove(tenure.task());
      listTenures();
    }
  }

  /** Returns the partition's tenure if that is running. */
  @Nullable Tenure running(TopicPartition partition) {
    Held current = plan.reads(partition.topic()) ? held.get(plan.taskOf(partition)) : null;
    return current != null && current.phase == Phase.RUNNING ? current.tenure : null;
  }

  boolean any(Phase phase) {
    for (Held current : held.values()) {
      if (current.phase == phase) {
        return true;
      }
    }
    return false;
  }

  /** Returns a set that does not change. It is asked for after every poll. */
  Set<Tenure> tenures() {
    return tenures;
  }

  private void listTenures() {
    Set<Tenure> now = new LinkedHashSet<>();
    held.values().forEach(current -> now.add(current.tenure));
    tenures = Collections.unmodifiableSet(now);
  }
}
