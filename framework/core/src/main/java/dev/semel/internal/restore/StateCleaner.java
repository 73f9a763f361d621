package dev.semel.internal.restore;

import dev.semel.internal.model.TaskId;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.store.StoreFault;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the stores of tasks that went elsewhere long ago. It waits until a store could no longer
 * be trusted anyway, so that an instance which is cut off from its group loses nothing. Standby
 * thread only.
 */
final class StateCleaner {
  private static final Logger LOG = LoggerFactory.getLogger(StateCleaner.class);
  private static final long LEAST_MILLIS = TimeUnit.MINUTES.toMillis(10);

  private static final long LOOK_MILLIS = TimeUnit.MINUTES.toMillis(1);

  private final RestoreContext context;
  private final Map<TaskId, Long> unusedSinceMillis = new HashMap<>();

  private long nextLookMillis;

  StateCleaner(RestoreContext context) {
    this.context = context;
  }

  void deleteIfOld() {
    long now = context.scheduler().millis();
    if (now < nextLookMillis) {
      return;
    }
    nextLookMillis = now + LOOK_MILLIS;
    Set<TaskId> unused;
    try {
      unused = context.stores().closed();
    } catch (StoreFault e) {
      LOG.warn("{}", e.getMessage());
      return;
    }
    unusedSinceMillis.keySet().retainAll(unused);
    for (Stage stage : context.plan().stages()) {
      for (TaskId task : unused) {
        if (stage.stateful() && task.stage().equals(stage.name())) {
          long keptMillis =
              Math.max(
                  LEAST_MILLIS, context.deployment().changelog(stage.name()).tombstoneMillis());
          if (now - unusedSinceMillis.computeIfAbsent(task, first -> now) >= keptMillis) {
            LOG.info("Deleting the store of the task {}, which has long been elsewhere.", task);
            delete(task);
          }
        }
      }
    }
  }

  void delete(TaskId task) {
    try {
      context.stores().delete(task);
    } catch (StoreFault e) {
      LOG.warn("{}", e.getMessage());
    }
  }
}
