package dev.semel.internal.snapshot;

import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.store.Checkpoint;
import dev.semel.internal.store.Store;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A search for a task's snapshot, on other threads. Whoever has the task's store must install it or
 * cancel it.
 */
public final class Download {
  private static final Logger LOG = LoggerFactory.getLogger(Download.class);

  /** The time over which its rate is judged. A call to a network's file system may never return. */
  private static final long PATIENCE_SECONDS = 30;

  /** For all downloads of the instance together. A changelog is read many times as fast. */
  private static final long MIN_BYTES_PER_SECOND = 2 << 20;

  private final TaskId task;
  private final Path directory;
  private final Scheduler clock;
  private final long begunMillis;
  private final Runnable onInstalled;
  private final CompletableFuture<Optional<Manifest>> result;
  private final DownloadThreads threads;
  private volatile boolean cancelled;
  private long judgedBytes;
  private long judgedNanos;

  Download(TaskId task, Fetch fetch, SnapshotSite site, Scheduler scheduler, Runnable onInstalled) {
    this.task = task;
    this.directory = site.newPath();
    this.threads = site.downloads;
    this.judgedBytes = threads.bytes();
    this.judgedNanos = scheduler.nanos();
    this.clock = scheduler;
    this.begunMillis = scheduler.millis();
    this.onInstalled = onInstalled;
    this.result =
        scheduler.offload(
            () -> {
              try {
                SnapshotSite.createParentOf(directory);
                return Optional.ofNullable(fetch.into(directory));
              } finally {
                if (cancelled) {
                  SnapshotSite.discard(directory);
                }
              }
            });
  }

  /** Returns whether it has ended, or is so slow that it is given up. */
  public boolean done() {
    long seconds = TimeUnit.NANOSECONDS.toSeconds(clock.nanos() - judgedNanos);
    if (!result.isDone() && seconds >= PATIENCE_SECONDS) {
      long bytes = threads.bytes() - judgedBytes;
      judgedBytes += bytes;
      judgedNanos = clock.nanos();
      if (bytes / seconds < MIN_BYTES_PER_SECOND) {
        LOG.warn(
            "The task {} is restored from its changelog, since only {} bytes of snapshots have come in {} seconds.",
            task,
            bytes,
            seconds);
        cancel();
      } else {
        LOG.info(
            "The task {} still waits for its snapshot. Snapshots come at {} bytes a second.",
            task,
            bytes / seconds);
      }
    }
    return result.isDone();
  }

  /**
   * Once it is done, replaces the store with what it has found, if anything. That may be of a later
   * owner, so the task's offsets and the changelog's end must be asked for again.
   */
  public void installIn(Store store) {
    try {
      Manifest manifest = cancelled ? null : result.join().orElse(null);
      if (manifest == null) {
        return;
      }
      store.replaceWith(directory);
      Checkpoint reached = store.checkpoint();
      if (reached == null
          || reached.nextOffset() < manifest.offset()
          || !reached.changelogId().toString().equals(manifest.changelog())) {
        LOG.warn(
            "The snapshot of the task {} is not used: its files do not open as the store that its manifest describes.",
            task);
        store.wipe();
        return;
      }
      onInstalled.run();
      LOG.info(
          "Restored the task {} up to offset {} from a snapshot of {} bytes in {} ms.",
          task,
          reached.nextOffset(),
          manifest.bytes(),
          clock.millis() - begunMillis);
    } catch (CompletionException e) {
      LOG.warn(
          "The task {} is restored from its changelog, since no snapshot can be downloaded: {}",
          task,
          String.valueOf(e.getCause()));
    } finally {
      SnapshotSite.discard(directory);
    }
  }

  public void cancel() {
    cancelled = true;
    result.cancel(true);
    SnapshotSite.discard(directory);
  }
}
