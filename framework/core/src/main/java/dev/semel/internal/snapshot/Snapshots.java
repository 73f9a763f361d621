package dev.semel.internal.snapshot;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.control.Deployment;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.loop.Loop;
import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.metrics.InstanceMetrics;
import dev.semel.internal.model.TaskId;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One instance's way to its pipeline's snapshots. Thread-safe. */
public final class Snapshots {
  private static final Logger LOG = LoggerFactory.getLogger(Snapshots.class);

  /** A store that lacks fewer offsets, and fewer than it has, catches up soon. */
  private static final long FAR_BEHIND_OFFSETS = 100_000;

  final SnapshotSite site;
  private final Deployment deployment;
  private final Cluster cluster;
  private final InstanceMetrics metrics;
  private final Scheduler scheduler;
  private final Set<TaskId> installed = ConcurrentHashMap.newKeySet();
  private final Set<TaskId> suspect = ConcurrentHashMap.newKeySet();

  public Snapshots(
      SnapshotSite site,
      Deployment deployment,
      Cluster cluster,
      InstanceMetrics metrics,
      Scheduler scheduler) {
    this.site = site;
    this.deployment = deployment;
    this.cluster = cluster;
    this.metrics = metrics;
    this.scheduler = scheduler;
  }

  /** Returns the loop that takes them. */
  public Loop loop() {
    return new SnapshotLoop(this, site.settings, metrics, scheduler);
  }

  /**
   * Begins a download for a store that reaches one offset and must reach the other, unless it has
   * little to gain.
   */
  public @Nullable Download seek(TaskId task, long localOffset, long endOffset) {
    if (endOffset - localOffset <= Math.min(localOffset, FAR_BEHIND_OFFSETS)) {
      return null;
    }
    if (suspect.remove(task)) {
      LOG.warn(
          "The task {} is restored from its changelog, since the store that came of its snapshot has failed.",
          task);
      return null;
    }
    return new Download(
        task,
        new Fetch(archiveOf(task), localOffset, scheduler::millis, site.downloads),
        site,
        scheduler,
        () -> {
          installed.add(task);
          metrics.snapshotsRestored.increment();
        });
  }

  /**
   * Notes that a store has failed. A file may have been damaged before it was uploaded, and its
   * hash then does not show that.
   */
  public void noteFailed(TaskId task) {
    if (installed.remove(task)) {
      suspect.add(task);
    }
  }

  TaskArchive archiveOf(TaskId task) {
    TopicPartition changelog = deployment.changelogOf(task);
    History history =
        new History(
            () -> requireNonNull(cluster.endOffsets(List.of(changelog)).get(changelog)),
            millis -> requireNonNull(cluster.offsetsAt(List.of(changelog), millis).get(changelog)));
    return new TaskArchive(
        site.objects,
        deployment.registry().pipeline(),
        task,
        deployment.changelog(task.stage()),
        history);
  }
}
