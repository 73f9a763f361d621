package dev.semel.internal.runtime;

import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.time.EventTimeSpec;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Moves one source partition's watermark while it is caught up and silent: to that of the slowest
 * active partition, or at the clock's pace if none is active. Processing thread only.
 */
final class Idleness {
  /** Each move is a commit, and a watermark record for every partition of a shuffle. */
  private static final long PACE_STEP_MILLIS = 1_000;

  private final TopicPartition partition;
  private final EventTimeSpec own;
  private final Map<String, EventTimeSpec> peers;
  private long heardMillis;
  private long movedMillis = Long.MIN_VALUE;
  private long peersHeardMillis;
  private long peersOffsets;

  /** {@code peers} are the sources whose records meet this one's, its own included. */
  Idleness(TopicPartition partition, Map<String, EventTimeSpec> peers, long nowMillis) {
    this.partition = partition;
    this.own = Objects.requireNonNull(peers.get(partition.topic()));
    this.peers = peers;
    this.heardMillis = nowMillis;
    this.peersHeardMillis = nowMillis;
  }

  void heard(long nowMillis) {
    heardMillis = nowMillis;
  }

  /** Returns what the partition's time should become, or null if it is to stay. */
  @Nullable TimeStatus review(Board board, long position, TimeStatus current) {
    notePeers(board);
    Board.Row row = board.rows().get(partition);
    long idleFrom = Math.max(heardMillis, board.unbrokenSinceMillis()) + own.idleMillis();
    if (row == null || position < row.end() || board.askedMillis() < idleFrom) {
      return null;
    }
    long slowestActive = Long.MAX_VALUE;
    long greatest = TimeStatus.NO_TIME;
    for (Map.Entry<TopicPartition, Board.Row> other : board.rows().entrySet()) {
      EventTimeSpec theirs = peers.get(other.getKey().topic());
      if (theirs != null && !other.getKey().equals(partition)) {
        long watermark = asOwn(other.getValue().time().watermark(), theirs);
        greatest = Math.max(greatest, watermark);
        slowestActive =
            other.getValue().active() ? Math.min(slowestActive, watermark) : slowestActive;
      }
    }
    long target = slowestActive;
    if (slowestActive == Long.MAX_VALUE) {
      long passed =
          board.askedMillis()
              - Math.max(Math.max(idleFrom, movedMillis), peersHeardMillis + own.idleMillis());
      boolean step = current.watermark() != TimeStatus.NO_TIME && passed >= PACE_STEP_MILLIS;
      target = Math.max(greatest, step ? current.watermark() + passed : TimeStatus.NO_TIME);
    }
    // Or one record from a fast clock would make the other partitions' good ones late.
    target = Math.min(target, board.askedMillis() - own.disorderMillis());
    if (target > current.watermark()) {
      movedMillis = board.askedMillis();
      return new TimeStatus(target, true, false, false);
    }
    return current.idle() ? null : new TimeStatus(current.watermark(), true, false, false);
  }

  /** The clock's pace counts only from when the last of them has been silent for long enough. */
  private void notePeers(Board board) {
    long offsets = 0;
    for (Map.Entry<TopicPartition, Board.Row> other : board.rows().entrySet()) {
      offsets += peers.containsKey(other.getKey().topic()) ? other.getValue().committed() : 0;
    }
    if (offsets != peersOffsets) {
      peersOffsets = offsets;
      peersHeardMillis = board.askedMillis();
    }
  }

  /** A partition that allows more disorder than the one it follows must stay that much behind. */
  private long asOwn(long watermark, EventTimeSpec theirs) {
    return watermark == TimeStatus.NO_TIME
        ? watermark
        : watermark - Math.max(0, own.disorderMillis() - theirs.disorderMillis());
  }
}
