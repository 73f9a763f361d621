package dev.semel.internal.runtime;

import dev.semel.SemelException;
import dev.semel.internal.control.Changelog;
import dev.semel.internal.kafka.ChangelogReader;
import dev.semel.internal.kafka.OffsetErrors;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.store.Checkpoint;
import dev.semel.internal.store.Store;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings one store level with its changelog, from where it stands or from nothing. */
final class Restore {
  private static final Logger LOG = LoggerFactory.getLogger(Restore.class);
  private static final long REPORT_MILLIS = TimeUnit.SECONDS.toMillis(2);
  private static final int MAX_REBUILDS = 3;
  private static final byte[] FIRST_STATE_KEY = {0, 1};
  private static final byte[] PAST_STATE_KEYS = {(byte) 0xFF, (byte) 0xFF};

  private final TaskId task;
  private final Store store;
  private final TopicPartition partition;
  private final Changelog changelog;
  private final ChangelogReader reader;
  private final Scheduler clock;
  private final long endOffset;
  private final long begunMillis;
  private Checkpoint at;
  private long lastReportMillis;
  private long lastReportOffset = -1;
  private long records;
  private int rebuilds;

  /** {@code endOffset} is the high watermark, read after the task's offsets had become stable. */
  Restore(
      TaskId task, Store store, long endOffset, ChangelogReader reader, Environment environment) {
    this.task = task;
    this.store = store;
    this.partition = environment.plan().changelogOf(task);
    this.changelog = environment.deployment().changelog(task.stage());
    this.reader = reader;
    this.clock = environment.scheduler();
    this.endOffset = endOffset;
    this.begunMillis = clock.millis();
    this.lastReportMillis = begunMillis;
    Checkpoint stored = store.checkpoint();
    this.at = stored == null ? empty() : stored;
  }

  TopicPartition partition() {
    return partition;
  }

  /** Returns whether the store, once level, holds any state. */
  boolean hasState() {
    return store.scan(FIRST_STATE_KEY, PAST_STATE_KEYS, 1).size() > 0;
  }

  /** {@code reach} is where the changelog is known to have reached. */
  void begin(long reach) {
    if (endOffset < reach) {
      throw OffsetErrors.changelogGone(partition, reach - 1, null);
    }
    if (!at.changelogId().equals(changelog.id())) {
      wipe("it was built from another topic than today's " + partition.topic());
    } else if (at.nextOffset() > endOffset) {
      throw OffsetErrors.changelogGone(partition, at.nextOffset(), null);
    } else if (at.nextOffset() < endOffset && mayMissTombstones()) {
      wipe("it is older than the changelog's delete.retention.ms, and may have missed deletions");
    }
    if (at.nextOffset() < endOffset) {
      reader.start(partition, at.nextOffset());
    }
  }

  void accept(InputBatch batch) {
    Changes changes = new Changes(batch.size());
    batch.addKeyedTo(changes);
    advance(changes, batch.next().offset(), at.caughtUpMillis());
    records += batch.size();
    if (at.nextOffset() >= endOffset && mayMissTombstones()) {
      if (++rebuilds > MAX_REBUILDS) {
        throw new SemelException(
            ("The task %s cannot be restored within the delete.retention.ms of %s (%d ms), so"
                    + " deleted keys could come back. Raise that setting of the topic.")
                .formatted(task, partition.topic(), changelog.tombstoneMillis()));
      }
      wipe("catching up took longer than the changelog's delete.retention.ms");
      reader.start(partition, 0);
    }
  }

  void reportIfDue() {
    long now = clock.millis();
    if (now - lastReportMillis >= REPORT_MILLIS) {
      lastReportMillis = now;
      LOG.info(
          "Restoring the task {}: at offset {} of {}.{}",
          task,
          at.nextOffset(),
          endOffset,
          at.nextOffset() == lastReportOffset ? OffsetErrors.STALLED : "");
      lastReportOffset = at.nextOffset();
    }
  }

  /** Returns whether the store is level; it is then marked so, and no longer read for. */
  boolean finishIfLevel() {
    if (at.nextOffset() < endOffset) {
      return false;
    }
    reader.stop(partition);
    advance(new Changes(0), at.nextOffset(), begunMillis);
    if (records > 0) {
      LOG.info(
          "Restored the task {} from {} changelog records in {} ms.",
          task,
          records,
          clock.millis() - begunMillis);
    }
    return true;
  }

  private void advance(Changes changes, long nextOffset, long caughtUpMillis) {
    Checkpoint reached = new Checkpoint(changelog.id(), nextOffset, caughtUpMillis);
    store.apply(changes, at.nextOffset(), reached);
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
