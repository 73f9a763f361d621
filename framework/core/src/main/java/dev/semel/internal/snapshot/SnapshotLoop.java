package dev.semel.internal.snapshot;

import dev.semel.internal.loop.Loop;
import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.metrics.InstanceMetrics;
import dev.semel.internal.metrics.TaskReport;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.model.Wording;
import dev.semel.internal.settings.SnapshotSettings;
import dev.semel.internal.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An instance's snapshot thread: uploads the stores of the tasks that run here, one at a time. */
final class SnapshotLoop extends Loop {
  private static final Logger LOG = LoggerFactory.getLogger(SnapshotLoop.class);
  private static final long ROUND_MILLIS = 1_000;
  private static final long LONGEST_REST_MILLIS = TimeUnit.MINUTES.toMillis(1);
  private static final long CLEANING_NANOS = TimeUnit.HOURS.toNanos(1);

  private final Snapshots snapshots;
  private final SnapshotSettings settings;
  private final InstanceMetrics metrics;
  private final Scheduler scheduler;
  private final Map<TaskId, Uploader> uploaders = new HashMap<>();
  private final Map<TaskId, Long> restingUntilNanos = new HashMap<>();
  private final Map<String, Long> cleanedNanos = new HashMap<>();
  private long paidUntilNanos;

  SnapshotLoop(
      Snapshots snapshots,
      SnapshotSettings settings,
      InstanceMetrics metrics,
      Scheduler scheduler) {
    this.snapshots = snapshots;
    this.settings = settings;
    this.metrics = metrics;
    this.scheduler = scheduler;
  }

  @Override
  public long work() {
    Set<TaskId> here = metrics.tasks().keySet();
    uploaders.keySet().retainAll(here);
    metrics.snapshotMillis.keySet().retainAll(here);
    restingUntilNanos.values().removeIf(until -> scheduler.nanos() - until >= 0);
    for (TaskId task : here) {
      Store store = runningStoreOf(task);
      if (store != null && !restingUntilNanos.containsKey(task) && !ending()) {
        try {
          metrics.snapshotMillis.putIfAbsent(task, scheduler.millis());
          uploadIfDue(task, store);
        } catch (IOException | RuntimeException e) {
          rest(task, e);
        }
      }
    }
    return TimeUnit.MILLISECONDS.toNanos(Math.min(ROUND_MILLIS, settings.intervalMillis()));
  }

  private @Nullable Store runningStoreOf(TaskId task) {
    TaskReport report = metrics.tasks().get(task);
    return report == null ? null : report.store();
  }

  private void uploadIfDue(TaskId task, Store store) throws IOException {
    TaskArchive archive = snapshots.archiveOf(task);
    Uploader uploader = uploaders.get(task);
    if (uploader == null) {
      uploader = new Uploader(archive, scheduler, this::throttle);
      uploaders.put(task, uploader);
      metrics.snapshotMillis.put(task, uploader.takenMillisOr(scheduler.millis()));
    }
    if (!uploader.due(store, settings.intervalMillis())) {
      return;
    }
    deleteUnused(archive); // First, since the upload may need the room.
    long begunNanos = scheduler.nanos();
    paidUntilNanos = begunNanos;
    Path copy = snapshots.site.newPath();
    SnapshotSite.createParentOf(copy);
    try {
      long sent = uploader.upload(store, copy);
      metrics.snapshotsTaken.increment();
      metrics.snapshotMillis.put(task, uploader.takenMillisOr(scheduler.millis()));
      LOG.info(
          "Took a snapshot of the task {}, with {} new bytes, in {} ms.",
          task,
          sent,
          TimeUnit.NANOSECONDS.toMillis(scheduler.nanos() - begunNanos));
    } finally {
      SnapshotSite.discard(copy);
    }
    archive.deleteOld(scheduler.millis());
  }

  private void deleteUnused(TaskArchive archive) throws IOException {
    archive.deleteOld(scheduler.millis());
    Long cleaned = cleanedNanos.get(archive.task.stage());
    if (cleaned == null || scheduler.nanos() - cleaned >= CLEANING_NANOS) {
      cleanedNanos.put(archive.task.stage(), scheduler.nanos());
      archive.deleteExpiredChangelogs(scheduler.millis());
    }
  }

  private void throttle(long bytes) {
    paidUntilNanos += (long) (1e9 * bytes / settings.maxBytesPerSecond());
    while (paidUntilNanos - scheduler.nanos() > 0 && !ending()) {
      scheduler.awaitMail(this, paidUntilNanos - scheduler.nanos());
    }
    if (ending()) {
      throw new CancellationException();
    }
  }

  private void rest(TaskId task, Exception failure) {
    long millis = Math.min(LONGEST_REST_MILLIS, settings.intervalMillis());
    restingUntilNanos.put(task, scheduler.nanos() + TimeUnit.MILLISECONDS.toNanos(millis));
    if (!ending() && runningStoreOf(task) != null) {
      metrics.snapshotFailures.increment();
      LOG.warn(
          "The snapshot of the task {} has failed, and is tried again in {}: {}",
          task,
          Wording.span(millis),
          Untrusted.reasonOf(failure));
    }
  }
}
