package dev.semel.internal.restore;

import dev.semel.internal.model.TaskId;
import dev.semel.internal.store.StoreFault;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the stores of tasks that went elsewhere long ago, and of stages that the pipeline no
 * longer has. It waits until a store could no longer be trusted anyway, so that an instance which
 * is cut off from its group loses nothing. That time runs on through restarts. Standby thread only.
 */
final class StateCleaner {
  private static final Logger LOG = LoggerFactory.getLogger(StateCleaner.class);
  private static final long LEAST_MILLIS = TimeUnit.MINUTES.toMillis(10);

  /** Kafka's default for keeping deletions, which leaves time to go back to an earlier version. */
  private static final long REMOVED_STAGE_MILLIS = TimeUnit.DAYS.toMillis(1);

  private static final long LOOK_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final RestoreContext context;
  private long nextLookNanos;

  StateCleaner(RestoreContext context) {
    this.context = context;
    this.nextLookNanos = context.scheduler().nanos();
  }

  /** Looks at the stores if that is due, and returns the time until it next is. */
  long deleteOld() {
    long now = context.scheduler().nanos();
    if (now - nextLookNanos >= 0) {
      nextLookNanos = now + LOOK_NANOS;
      try {
        context.stores().closed().forEach(this::deleteIfOld);
      } catch (StoreFault e) {
        LOG.warn("{}", e.getMessage());
      }
    }
    return nextLookNanos - now;
  }

  private void deleteIfOld(TaskId task) {
    long now = context.scheduler().millis();
    try {
      if (now - context.stores().unusedSince(task, now) >= keptMillis(task.stage())) {
        LOG.info("Deleting the store of the task {}, which has long been unused here.", task);
        context.stores().delete(task);
      }
    } catch (StoreFault e) {
      LOG.warn("{}", e.getMessage()); // On a full disk, the others must still be looked at.
    }
  }

  private long keptMillis(String stage) {
    return context.plan().stages().stream()
            .anyMatch(present -> present.stateful() && present.name().equals(stage))
        ? Math.max(LEAST_MILLIS, context.deployment().changelog(stage).tombstoneMillis())
        : REMOVED_STAGE_MILLIS;
  }

  void delete(TaskId task) {
    try {
      context.stores().delete(task);
    } catch (StoreFault e) {
      LOG.warn("{}", e.getMessage());
    }
  }
}
