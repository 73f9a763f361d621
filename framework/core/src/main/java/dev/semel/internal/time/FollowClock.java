package dev.semel.internal.time;

import dev.semel.internal.model.TimeStatus;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The silence of a source whose author lets the wall clock move time. A silent partition goes to
 * the watermark of the slowest active one, or at the clock's pace if none is active.
 *
 * <p>Silence counts only while it is watched. What restarts and outages cut short is added up in
 * the partition's stamp, so that frequent ones do not stop the clock.
 *
 * <p>Each move is a commit in every stage. So the clock moves time in long steps, except where a
 * step would pass something that waits.
 */
public final class FollowClock implements Silence {
  private static final long SHORTEST_STEP_MILLIS = 1_000;

  private static final long UNKNOWN = -1;

  private final TopicPartition partition;
  private final EventTimeSpec own;
  private final Map<String, EventTimeSpec> peers;
  private long heardMillis;
  private long movedMillis = Long.MIN_VALUE;
  private long peersHeardMillis;
  private long peersOffsets = UNKNOWN;

  /** When the present watch began, and how much silence the earlier ones had seen. */
  private long watchMillis = Long.MIN_VALUE;

  private long earlierMillis;

  /** Whether the partition was idle before this watch, so that the clock's pace is owed for it. */
  private boolean idleBefore;

  /** {@code peers} are the sources whose records meet this one's, its own included. */
  public FollowClock(TopicPartition partition, Map<String, EventTimeSpec> peers, long nowMillis) {
    this.partition = partition;
    this.own = Objects.requireNonNull(peers.get(partition.topic()));
    this.peers = peers;
    this.heardMillis = nowMillis;
  }

  @Override
  public void heard(long nowMillis) {
    heardMillis = nowMillis;
    earlierMillis = 0;
    idleBefore = false;
  }

  @Override
  public @Nullable TimeStatus review(
      SourceWatermarks watermarks, long position, TimeStatus current) {
    TimeStatus.Quiet saved = current.quiet();
    long savedMillis = saved == null ? 0 : saved.millis();
    SourceWatermarks.Row row = Objects.requireNonNull(watermarks.rows().get(partition));
    if (watchMillis != row.unbrokenSinceMillis()) {
      watchMillis = row.unbrokenSinceMillis();
      earlierMillis = savedMillis;
      idleBefore = current.idle();
    }
    long silentSince = Math.max(heardMillis, watchMillis) - earlierMillis;
    notePeers(watermarks, silentSince);
    if (position < row.end() || own.neverIdle()) {
      return null;
    }
    long idleFrom = silentSince + own.idleMillis();
    if (watermarks.askedMillis() < idleFrom) {
      // Ever longer steps, so that a long wait makes few commits.
      long millis = watermarks.askedMillis() - silentSince;
      return watermarks.tick()
              && millis - savedMillis
                  >= Math.max(Interruptions.LEAST_STEP_MILLIS, savedMillis - earlierMillis)
          ? current.withQuiet(TimeStatus.Quiet.of(millis))
          : null;
    }
    long slowestActive = Long.MAX_VALUE;
    long greatest = TimeStatus.NO_TIME;
    for (Map.Entry<TopicPartition, SourceWatermarks.Row> other : watermarks.rows().entrySet()) {
      EventTimeSpec theirs = peers.get(other.getKey().topic());
      if (theirs != null && !other.getKey().equals(partition)) {
        long watermark = asOwn(other.getValue().time().watermark(), theirs);
        greatest = Math.max(greatest, watermark);
        // A source that the clock does not move takes longer to call itself idle.
        boolean active =
            other.getValue().active()
                && (theirs.byTheClock()
                    || !other.getValue().caughtUp()
                    || watermarks.askedMillis() < peersHeardMillis + own.idleMillis());
        slowestActive = active ? Math.min(slowestActive, watermark) : slowestActive;
      }
    }
    long target = slowestActive;
    if (slowestActive == Long.MAX_VALUE) {
      long paceFrom =
          idleBefore && peersHeardMillis <= silentSince
              ? silentSince
              : Math.max(idleFrom, peersHeardMillis + own.idleMillis());
      long passed = watermarks.askedMillis() - Math.max(paceFrom, movedMillis);
      boolean step =
          current.watermark() != TimeStatus.NO_TIME
              && passed >= SHORTEST_STEP_MILLIS
              && (watermarks.tick() || current.watermark() + passed > watermarks.nextMillis());
      // Partitions whose clocks are a little apart must not catch up after every step.
      boolean catchUp =
          step
              || !current.idle()
              || greatest > watermarks.nextMillis()
              || greatest > current.watermark() + 2 * SourceWatermarks.TICK_MILLIS;
      target =
          Math.max(
              catchUp ? greatest : TimeStatus.NO_TIME,
              step ? current.watermark() + passed : TimeStatus.NO_TIME);
    }
    // Or one record from a fast clock would make the other partitions' good ones late.
    target = Math.min(target, watermarks.askedMillis() - own.disorderMillis());
    if (target > current.watermark()) {
      movedMillis = watermarks.askedMillis();
      return TimeStatus.idleAt(target);
    }
    return current.idle() && saved == null ? null : TimeStatus.idleAt(current.watermark());
  }

  /** The clock's pace counts only from when the last of them has been silent for long enough. */
  private void notePeers(SourceWatermarks watermarks, long silentSince) {
    long offsets = 0;
    for (Map.Entry<TopicPartition, SourceWatermarks.Row> other : watermarks.rows().entrySet()) {
      offsets += peers.containsKey(other.getKey().topic()) ? other.getValue().committed() : 0;
    }
    if (offsets != peersOffsets) {
      peersHeardMillis = peersOffsets == UNKNOWN ? silentSince : watermarks.askedMillis();
      peersOffsets = offsets;
    }
  }

  /** A partition that allows more disorder than the one it follows must stay that much behind. */
  private long asOwn(long watermark, EventTimeSpec theirs) {
    return watermark == TimeStatus.NO_TIME
        ? watermark
        : watermark - Math.max(0, own.disorderMillis() - theirs.disorderMillis());
  }
}
