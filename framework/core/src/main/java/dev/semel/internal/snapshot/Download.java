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

  /** A call to a network's file system may never return. */
  private static final long PATIENCE_SECONDS = 30;

  private final TaskId task;
  private final Path directory;
  private final Scheduler clock;
  private final long begunMillis;
  private final Runnable onInstalled;
  private final CompletableFuture<Optional<Manifest>> result;
  private final DownloadThreads threads;
  private volatile boolean cancelled;
  private long progress;
  private long progressNanos;

  Download(TaskId task, Fetch fetch, SnapshotSite site, Scheduler scheduler, Runnable onInstalled) {
    this.task = task;
    this.directory = site.newPath();
    this.threads = site.downloads;
    this.progressNanos = scheduler.nanos();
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

  /** Returns whether it has ended, or has stood still for so long that it is given up. */
  public boolean done() {
    if (progress != threads.progress()) {
      progress = threads.progress();
      progressNanos = clock.nanos();
    } else if (!result.isDone()
        && clock.nanos() - progressNanos > TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS)) {
      LOG.warn(
          "The task {} is restored from its changelog, since its snapshots have given no answer for {} seconds.",
          task,
          PATIENCE_SECONDS);
      cancel();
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
