package dev.semel.internal.time;

import dev.semel.internal.model.TimeStatus;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The usual silence: a silent partition follows the slowest active partition of its own topic, and
 * the clock moves nothing.
 *
 * <p>Producers that share an outage come back at different times. So when the whole topic wakes
 * from a silence, a new spell begins, which is followed only once it is five minutes old. It is
 * then followed even if it is over, or a topic that comes in bursts would wait for an unused
 * partition for ever. A topic's first records begin no such spell: as far as is known, it has only
 * fallen silent. A restart or an outage begins the five minutes anew; see {@link Interruptions}.
 */
public final class FollowPartitions implements Silence {
  private static final long WAIT_MILLIS = EventTimeSpec.USUAL_SILENCE_MILLIS;

  /** A topic without a record for longer is silent. */
  static final long GAP_MILLIS = Duration.ofMinutes(2).toMillis();

  private static final class Spell {
    final long startMillis;
    final boolean woke;
    long watermark = TimeStatus.NO_TIME;

    Spell(long startMillis, boolean woke) {
      this.startMillis = startMillis;
      this.woke = woke;
    }
  }

  private record Sibling(long committed, long heardMillis) {}

  private final TopicPartition partition;
  private final long disorderMillis;
  private final Map<TopicPartition, Sibling> siblings = new HashMap<>();

  /** Oldest first, and never empty. */
  private final Deque<Spell> spells = new ArrayDeque<>();

  private final Interruptions interruptions;

  private long heardMillis;
  private long topicHeardMillis;
  private boolean topicHadTime;

  public FollowPartitions(TopicPartition partition, long disorderMillis, long nowMillis) {
    this.partition = partition;
    this.disorderMillis = disorderMillis;
    this.interruptions = new Interruptions(partition, disorderMillis, nowMillis);
    this.heardMillis = nowMillis;
    this.topicHeardMillis = nowMillis;
    spells.add(new Spell(nowMillis, false));
  }

  @Override
  public void heard(long nowMillis) {
    heardMillis = nowMillis;
    interruptions.heard(nowMillis);
  }

  @Override
  public @Nullable TimeStatus review(
      SourceWatermarks watermarks, long position, TimeStatus current) {
    long now = watermarks.askedMillis();
    noteSiblings(watermarks);
    interruptions.watch(watermarks, current.quiet());
    long target = Math.min(ripeWatermark(now), now - disorderMillis);
    SourceWatermarks.Row row = Objects.requireNonNull(watermarks.rows().get(partition));
    if (position < row.end()) {
      return null;
    }
    boolean waited = now >= Math.max(heardMillis, row.unbrokenSinceMillis()) + WAIT_MILLIS;
    return waited && (target > current.watermark() || !current.idle())
        ? TimeStatus.idleAt(Math.max(target, current.watermark()))
        : interruptions.review(watermarks, current);
  }

  private void noteSiblings(SourceWatermarks watermarks) {
    long now = watermarks.askedMillis();
    boolean heard = false;
    boolean hasTime = false;
    long slowest = Long.MAX_VALUE;
    for (Map.Entry<TopicPartition, SourceWatermarks.Row> other :
        watermarks.of(partition.topic()).entrySet()) {
      SourceWatermarks.Row row = other.getValue();
      Sibling sibling =
          siblings.computeIfAbsent(other.getKey(), unused -> new Sibling(row.committed(), now));
      // One that is idle and caught up has had nothing that moves time, whatever it has read.
      if (row.active() && (row.committed() != sibling.committed || row.unread())) {
        sibling = new Sibling(row.committed(), now);
        siblings.put(other.getKey(), sibling);
        heard = true;
      }
      hasTime |= row.time().watermark() != TimeStatus.NO_TIME;
      if (!other.getKey().equals(partition)
          && row.active()
          && now < sibling.heardMillis + WAIT_MILLIS) {
        slowest = Math.min(slowest, row.time().watermark());
      }
    }
    if (heard && now - topicHeardMillis > GAP_MILLIS) {
      spells.addLast(new Spell(now, topicHadTime));
    }
    topicHeardMillis = heard ? now : topicHeardMillis;
    topicHadTime = hasTime;
    if (awake(now) && slowest != Long.MAX_VALUE) {
      spells.getLast().watermark = slowest;
    }
  }

  private boolean awake(long now) {
    return now - topicHeardMillis <= GAP_MILLIS;
  }

  /** Returns the greatest watermark of the spells that the partition has been silent through. */
  @SuppressWarnings("ReferenceEquality")
  private long ripeWatermark(long now) {
    long watermark = TimeStatus.NO_TIME;
    for (Iterator<Spell> all = spells.iterator(); all.hasNext(); ) {
      Spell spell = all.next();
      boolean latest = spell == spells.getLast();
      if (now >= spell.startMillis + WAIT_MILLIS) {
        if ((latest && awake(now))
            || (spell.woke && heardMillis < spell.startMillis - GAP_MILLIS)) {
          watermark = Math.max(watermark, spell.watermark);
        }
        if (!latest) {
          all.remove();
        }
      }
    }
    return watermark;
  }
}
