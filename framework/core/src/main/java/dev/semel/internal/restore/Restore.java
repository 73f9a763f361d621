package dev.semel.internal.restore;

import dev.semel.SemelException;
import dev.semel.internal.control.Changelog;
import dev.semel.internal.kafka.ChangelogReader;
import dev.semel.internal.kafka.OffsetErrors;
import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.metrics.TaskReport;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.snapshot.Download;
import dev.semel.internal.snapshot.Snapshots;
import dev.semel.internal.store.Checkpoint;
import dev.semel.internal.store.Store;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings one store level with an end of its changelog, from where it stands or from nothing. A
 * standby's is then aimed at a later end, again and again.
 */
public final class Restore {
  private static final Logger LOG = LoggerFactory.getLogger(Restore.class);
  private static final long REPORT_MILLIS = TimeUnit.SECONDS.toMillis(2);
  private static final int MAX_REBUILDS = 3;
  private static final byte[] FIRST_STATE_KEY = {0, 1};
  private static final byte[] PAST_STATE_KEYS = {(byte) 0xFF, (byte) 0xFF};

  /**
   * An end of the changelog.
   *
   * @param askedMillis taken before the question, since a process may freeze after the answer
   */
  public record End(long offset, long askedMillis) {}

  private final TaskId task;
  private final Store store;
  private final TopicPartition partition;
  private final Changelog changelog;
  private final ChangelogReader reader;
  private final Scheduler clock;
  private final @Nullable Snapshots snapshots;
  private final long begunMillis;
  private End end;
  private Checkpoint at;
  private long lastReportMillis;
  private long lastReportOffset = -1;
  private long records;
  private int rebuilds;

  public Restore(
      TaskId task, Store store, End end, ChangelogReader reader, RestoreContext context) {
    this.task = task;
    this.store = store;
    this.partition = context.deployment().changelogOf(task);
    this.changelog = context.deployment().changelog(task.stage());
    this.reader = reader;
    this.clock = context.scheduler();
    this.snapshots = context.snapshots();
    this.end = end;
    this.begunMillis = clock.millis();
    this.lastReportMillis = begunMillis;
    Checkpoint stored = store.checkpoint();
    this.at = stored == null ? empty() : stored;
  }

  public TopicPartition partition() {
    return partition;
  }

  /** Returns whether the store, once level, holds any state. */
  public boolean hasState() {
    return store.scan(FIRST_STATE_KEY, PAST_STATE_KEYS, 1).size() > 0;
  }

  /** Throws if the end, a high watermark, is short of the store or of a known {@code reach}. */
  public void checkNotTruncated(long reach) {
    if (end.offset < reach) {
      throw OffsetErrors.changelogGone(partition, reach - 1, null);
    }
    if (at.changelogId().equals(changelog.id()) && at.nextOffset() > end.offset) {
      throw OffsetErrors.changelogGone(partition, at.nextOffset(), null);
    }
  }

  /** Empties the store unless the changelog can be replayed onto it. */
  public void wipeIfUntrusted() {
    if (!at.changelogId().equals(changelog.id())) {
      wipe("it was built from another topic than today's " + partition.topic());
    } else if (!level() && mayMissTombstones()) {
      wipe("it is older than the changelog's delete.retention.ms, and may have missed deletions");
    }
  }

  /**
   * Begins the download of a snapshot, if one may help. This restore is then over, and another must
   * follow that.
   */
  public @Nullable Download seekSnapshot() {
    return snapshots == null ? null : snapshots.seek(task, at.nextOffset(), end.offset);
  }

  public void startReading() {
    reader.start(partition, at.nextOffset());
  }

  public void stopReading() {
    reader.stop(partition);
  }

  public void accept(InputBatch batch) {
    if (mayMissTombstones()) {
      rebuilds++;
      wipe("catching up took longer than the changelog's delete.retention.ms");
      startReading();
      return;
    }
    Changes changes = new Changes(batch.size());
    batch.addKeyedTo(changes);
    advance(changes, batch.next().offset(), at.caughtUpMillis());
    records += batch.size();
  }

  /** Throws if it has had to start over so often that it will never end. */
  public void checkFeasible() {
    if (rebuilds > MAX_REBUILDS) {
      throw new SemelException(
          ("The task %s cannot be restored within the delete.retention.ms of %s (%d ms), so"
                  + " deleted keys could come back. Raise that setting of the topic.")
              .formatted(task, partition.topic(), changelog.tombstoneMillis()));
    }
  }

  public boolean level() {
    return at.nextOffset() >= end.offset;
  }

  /** Notes in a store that is {@link #level} since when it lacks nothing. */
  public void markLevel() {
    advance(new Changes(0), at.nextOffset(), Math.max(at.caughtUpMillis(), end.askedMillis));
  }

  void aimAt(End later) {
    end = later;
  }

  /** Returns how long it has been after its present end. */
  long pursuitMillis() {
    return clock.millis() - end.askedMillis;
  }

  /** {@code what} is what the store is for: "task" or "standby of the task". */
  public void reportIfDue(String what) {
    long now = clock.millis();
    if (now - lastReportMillis >= REPORT_MILLIS) {
      lastReportMillis = now;
      LOG.info(
          "Restoring the {} {}: at offset {} of {}, after {} records.{}",
          what,
          task,
          at.nextOffset(),
          end.offset,
          records,
          at.nextOffset() == lastReportOffset ? OffsetErrors.STALLED : "");
      lastReportOffset = at.nextOffset();
    }
  }

  public TaskReport report() {
    return TaskReport.starting(at.nextOffset(), end.offset);
  }

  public boolean changedStore() {
    return records > 0;
  }

  public void reportDone() {
    if (records > 0) {
      LOG.info(
          "Restored the task {} from {} changelog records in {} ms.",
          task,
          records,
          clock.millis() - begunMillis);
    }
  }

  private void advance(Changes changes, long nextOffset, long caughtUpMillis) {
    Checkpoint reached = new Checkpoint(changelog.id(), nextOffset, caughtUpMillis);
    store.applyInBulk(changes, at.nextOffset(), reached);
    at = reached;
  }

  /** Compaction drops a tombstone with no trace, so only the clock can tell. */
  private boolean mayMissTombstones() {
    return clock.millis() - at.caughtUpMillis() >= changelog.tombstoneMillis();
  }

  private void wipe(String reason) {
    LOG.warn("The store of the task {} is rebuilt: {}.", task, reason);
    store.wipe();
    at = empty();
  }

  private Checkpoint empty() {
    return new Checkpoint(changelog.id(), 0, clock.millis());
  }
}
