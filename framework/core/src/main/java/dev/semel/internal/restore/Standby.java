package dev.semel.internal.restore;

import dev.semel.internal.kafka.ChangelogReader;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.snapshot.Download;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A restore that does not end. It runs in laps, each to the end that the changelog had when the lap
 * began, and is warm once a lap is short. Standby thread only, and only while the store is on the
 * {@link StoreRegistry}.
 *
 * <p>It may stand in the middle of an epoch, and knows nothing of offsets. So a tenure that takes
 * its store restores it like any other, which then has little left to do.
 */
final class Standby {
  private static final Logger LOG = LoggerFactory.getLogger(Standby.class);
  private static final long WARM_LAP_MILLIS = 1_000;
  private static final long COLD_LAP_MILLIS = 10_000;

  final StoreRegistry.Entry entry;
  private final ChangelogReader reader;
  private final RestoreContext context;
  private @Nullable Restore restore;
  private @Nullable Download download;
  private boolean snapshotSought;
  private boolean inLap;
  private boolean unanswered;
  private boolean warm;

  Standby(StoreRegistry.Entry entry, ChangelogReader reader, RestoreContext context) {
    this.entry = entry;
    this.reader = reader;
    this.context = context;
  }

  boolean inLap() {
    return inLap;
  }

  /** Returns whether its next lap should not wait for the usual time. */
  boolean eager() {
    return !inLap && !warm && !unanswered;
  }

  /** Notes that its end is being asked for. If none comes, it waits for the next round. */
  void asked() {
    unanswered = true;
  }

  /** Returns whether the reader has its changelog. */
  boolean begun() {
    return restore != null;
  }

  void beginLap(Restore.End end) {
    Restore running = restore;
    if (running == null) {
      if (awaitsSnapshot()) {
        return;
      }
      running = new Restore(entry.task, entry.store, end, reader, context);
      running.wipeIfUntrusted();
      download = snapshotSought ? null : running.seekSnapshot();
      snapshotSought = true;
      if (download != null) {
        return;
      }
      running.startReading();
      restore = running;
    }
    running.aimAt(end);
    inLap = true;
    unanswered = false;
    endLapIfLevel(running);
  }

  private boolean awaitsSnapshot() {
    Download pending = download;
    if (pending != null && pending.done()) {
      download = null;
      pending.installIn(entry.store);
    }
    return download != null;
  }

  /** Needs no store. */
  void stop() {
    if (download != null) {
      download.cancel();
    }
  }

  void accept(InputBatch batch) {
    Restore running = restore;
    if (running != null) {
      running.accept(batch);
      endLapIfLevel(running);
    }
  }

  private void endLapIfLevel(Restore running) {
    if (inLap && running.level()) {
      inLap = false;
      running.markLevel();
      if (running.pursuitMillis() <= WARM_LAP_MILLIS) {
        context.stores().setWarm(entry.task, true);
        if (!warm) {
          LOG.info("The standby of the task {} is warm.", entry.task);
        }
        warm = true;
      }
    }
  }

  /** Reports progress, and notices when its last lap began too long ago. */
  void review() {
    Restore running = restore;
    if (running != null) {
      if (running.pursuitMillis() > COLD_LAP_MILLIS) {
        warm = false;
        context.stores().setWarm(entry.task, false);
      }
      if (!warm && inLap) {
        running.reportIfDue("standby of the task");
      }
    }
  }
}
