package dev.semel.internal.time;

import static dev.semel.internal.model.TimeStatus.NO_TIME;
import static dev.semel.internal.time.EventTimeSpec.USUAL_SILENCE_MILLIS;

import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.model.TimeStatus.Quiet;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Lets a silent partition follow the others although restarts or outages never leave {@link
 * FollowPartitions} five unbroken minutes. Processing thread only.
 *
 * <p>It notes where the others are, and adds up in the partition's stamp the time for which they
 * have since been seen awake. After five such minutes the partition goes to the place that was
 * noted, and no further: its producer may have shared the last outage. As there, the minutes begin
 * anew when the whole topic wakes, and then go on although it falls silent again.
 */
final class Interruptions {
  /** Each step is a commit, which waits for a tick. */
  static final long LEAST_STEP_MILLIS = SourceWatermarks.TICK_MILLIS / 2;

  private final TopicPartition partition;
  private final long disorderMillis;
  private final long startMillis;
  private long watchedUntilMillis;
  private long unsavedMillis;

  /** When another partition last had a record, if one has lately. */
  private long othersHeardMillis = NO_TIME;

  /** An empty topic is waited for too, as the table of a join. */
  private boolean empty;

  /** The watermark of the slowest other partition that has had a record lately. */
  private long others = NO_TIME;

  Interruptions(TopicPartition partition, long disorderMillis, long nowMillis) {
    this.partition = partition;
    this.disorderMillis = disorderMillis;
    this.startMillis = nowMillis;
    this.watchedUntilMillis = nowMillis;
  }

  void heard(long nowMillis) {
    watchedUntilMillis = nowMillis;
    unsavedMillis = 0;
  }

  /** Counts the time since the last reading, as far as the topic was awake and could be watched. */
  void watch(SourceWatermarks watermarks, @Nullable Quiet soFar) {
    long now = watermarks.askedMillis();
    long from = Math.max(watchedUntilMillis, unbrokenSince(watermarks));
    if (empty || (soFar != null && soFar.woke())) {
      unsavedMillis += Math.max(0, now - from);
    } else if (othersHeardMillis != NO_TIME) {
      unsavedMillis +=
          Math.max(0, Math.min(now, othersHeardMillis + FollowPartitions.GAP_MILLIS) - from);
    }
    watchedUntilMillis = Math.max(watchedUntilMillis, now);

    empty = true;
    othersHeardMillis = NO_TIME;
    long slowest = Long.MAX_VALUE;
    for (Map.Entry<TopicPartition, SourceWatermarks.Row> other :
        watermarks.of(partition.topic()).entrySet()) {
      SourceWatermarks.Row row = other.getValue();
      empty &= row.end() == 0;
      if (!other.getKey().equals(partition)
          && row.active()
          && row.time().watermark() != NO_TIME
          && row.heardMillis() > now - USUAL_SILENCE_MILLIS) {
        othersHeardMillis = Math.max(othersHeardMillis, row.heardMillis());
        slowest = Math.min(slowest, row.time().watermark());
      }
    }
    others = othersHeardMillis == NO_TIME ? NO_TIME : Math.min(slowest, now - disorderMillis);
  }

  private long unbrokenSince(SourceWatermarks watermarks) {
    return Objects.requireNonNull(watermarks.rows().get(partition)).unbrokenSinceMillis();
  }

  /**
   * Returns what the time of a partition that is caught up should become, or null if it is to stay.
   */
  @Nullable TimeStatus review(SourceWatermarks watermarks, TimeStatus current) {
    if (!watermarks.tick() || unsavedMillis < LEAST_STEP_MILLIS) {
      return null;
    }
    long watched = unsavedMillis;
    unsavedMillis = 0;
    Quiet soFar = current.quiet();
    if (others > current.watermark() && (soFar == null || soFar.target() == NO_TIME)) {
      return current.withQuiet(new Quiet(0, others, othersHeardMillis, false));
    }
    if (soFar == null) {
      if (current.idle() || !empty) {
        return null;
      }
      soFar = Quiet.of(0);
    }
    long heard = Math.max(soFar.heardMillis(), othersHeardMillis);
    if (!soFar.woke()
        && soFar.target() != NO_TIME
        && heard - soFar.heardMillis() > FollowPartitions.GAP_MILLIS) {
      return current.withQuiet(new Quiet(0, soFar.target(), heard, true));
    }
    long millis = Math.min(soFar.millis() + watched, USUAL_SILENCE_MILLIS);
    long unbroken = watermarks.askedMillis() - Math.max(startMillis, unbrokenSince(watermarks));
    if (millis == USUAL_SILENCE_MILLIS && unbroken < USUAL_SILENCE_MILLIS) {
      return TimeStatus.idleAt(Math.max(soFar.target(), current.watermark()));
    }
    return millis == soFar.millis()
        ? null
        : current.withQuiet(new Quiet(millis, soFar.target(), heard, soFar.woke()));
  }
}
