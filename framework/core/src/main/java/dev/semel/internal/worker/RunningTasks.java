package dev.semel.internal.worker;

import dev.semel.internal.metrics.PartitionProgress;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.task.RedriveInput;
import dev.semel.internal.task.Task;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The tasks of a processing thread, which share its budget for caches. Other threads may read only
 * what is published: the progress, and the places in the redrive topic. The redrive thread also
 * clears {@link #redriveWanted} as it posts a batch.
 */
final class RunningTasks {
  private final long cacheBudgetBytes;
  private final Map<Tenure, Task> tasks = new LinkedHashMap<>();
  private final Map<Tenure, List<PartitionProgress>> progress = new ConcurrentHashMap<>();

  volatile long redriveWanted = RedriveInput.NOTHING;
  volatile long redriveReached = RedriveInput.NOTHING;

  RunningTasks(long cacheBudgetBytes) {
    this.cacheBudgetBytes = cacheBudgetBytes;
  }

  /** Returns them in the order of their turns. */
  Collection<Task> all() {
    return tasks.values();
  }

  @Nullable Task find(Tenure tenure) {
    return tasks.get(tenure);
  }

  Task get(Tenure tenure) {
    Task task = tasks.get(tenure);
    if (task == null) {
      throw new IllegalStateException("Mail came for " + tenure + ", which is not running.");
    }
    return task;
  }

  void add(Task task) {
    tasks.put(task.tenure(), task);
    publishProgress(task);
    publishRedrives();
  }

  void remove(Task task) {
    task.close();
    tasks.remove(task.tenure());
    progress.remove(task.tenure());
    publishRedrives();
  }

  void moveToBack(Task task) {
    tasks.remove(task.tenure());
    tasks.put(task.tenure(), task);
  }

  /** Takes the excess from the tasks that hold more than an even share. */
  void shrinkCaches() {
    long excess = -cacheBudgetBytes;
    for (Task task : tasks.values()) {
      excess += task.cacheBytes();
    }
    for (Task task : tasks.values()) {
      long before = task.cacheBytes();
      task.shrinkCacheTo(Math.max(cacheBudgetBytes / tasks.size(), before - excess));
      excess -= before - task.cacheBytes();
    }
  }

  void publishProgress(Task task) {
    progress.put(task.tenure(), task.progress());
  }

  void publishRedrives() {
    long wanted = RedriveInput.NOTHING;
    long reached = RedriveInput.NOTHING;
    for (Task task : tasks.values()) {
      wanted = Math.min(wanted, task.redrives().wanted());
      reached = Math.min(reached, task.redrives().next());
    }
    redriveWanted = wanted;
    redriveReached = reached;
  }

  List<PartitionProgress> progress() {
    return progress.values().stream().flatMap(List::stream).toList();
  }

  void close() {
    tasks.values().forEach(Task::close);
    progress.clear();
  }
}
