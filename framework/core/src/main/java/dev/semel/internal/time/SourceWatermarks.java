package dev.semel.internal.time;

import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.watermark.Outlook;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * How far every input partition with event time had come, over all instances, and every shuffle on
 * the way to a join's table. The offsets were read before the ends. Immutable.
 */
public final class SourceWatermarks {
  /** How often a reading is a {@link #tick}. */
  public static final long TICK_MILLIS = 10_000;

  /** The end of a partition that gave no answer. No one has read that far, so it is never idle. */
  public static final long UNKNOWN_END = Long.MAX_VALUE;

  /**
   * One partition.
   *
   * @param time as last committed
   * @param outlook that of its task
   * @param finished the offset below which no record waits for a call or a retry
   * @param end its high watermark or {@link #UNKNOWN_END}; the end of this run if that is less
   * @param backlogged whether it has yet to commit what it held a while ago, and is to read that
   * @param heardMillis when this instance last saw it have a record, or {@link TimeStatus#NO_TIME}
   * @param unbrokenSinceMillis since when it has answered with no long gap. Silence during an
   *     outage says nothing of its producers
   */
  public record Row(
      TimeStatus time,
      Outlook outlook,
      long committed,
      long finished,
      long end,
      boolean backlogged,
      long heardMillis,
      long unbrokenSinceMillis) {
    boolean caughtUp() {
      return committed >= end;
    }

    /** Returns whether it is known to have records that are not committed. */
    public boolean unread() {
      return end != UNKNOWN_END && !caughtUp();
    }

    boolean active() {
      return !time.closed() && !(time.idle() && caughtUp());
    }
  }

  private final Map<TopicPartition, Row> rows;
  private final Map<String, Map<TopicPartition, Row>> byTopic = new LinkedHashMap<>();
  private final long askedMillis;
  private final long askedNanos;
  private final boolean tick;
  private final boolean complete;
  private final long nextMillis;

  public SourceWatermarks(
      Map<TopicPartition, Row> rows,
      long askedMillis,
      long askedNanos,
      boolean tick,
      boolean complete) {
    this.rows = rows;
    this.askedMillis = askedMillis;
    this.askedNanos = askedNanos;
    this.tick = tick;
    this.complete = complete;
    this.nextMillis =
        rows.values().stream()
            .mapToLong(row -> row.outlook.nextMillis())
            .min()
            .orElse(Outlook.NEVER);
    rows.forEach(
        (at, row) ->
            byTopic.computeIfAbsent(at.topic(), unused -> new LinkedHashMap<>()).put(at, row));
  }

  public Map<TopicPartition, Row> rows() {
    return rows;
  }

  /** Returns the rows of one topic. */
  public Map<TopicPartition, Row> of(String topic) {
    return byTopic.getOrDefault(topic, Map.of());
  }

  /** Returns the pipeline's clock before the cluster was asked. */
  public long askedMillis() {
    return askedMillis;
  }

  /** Returns the same moment, to tell what came before it. */
  public long askedNanos() {
    return askedNanos;
  }

  /**
   * Returns whether this is the first reading in a new span of the clock. What is not urgent is
   * done only then, so that all of a worker's tasks share one commit.
   */
  boolean tick() {
    return tick;
  }

  /** Returns whether a partition that has reached its end is caught up. */
  public boolean complete() {
    return complete;
  }

  /** Returns the earliest event time that anything in the pipeline waits for. */
  long nextMillis() {
    return nextMillis;
  }
}
