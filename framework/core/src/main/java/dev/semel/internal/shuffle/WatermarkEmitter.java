package dev.semel.internal.shuffle;

import dev.semel.internal.commit.Stamp;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.watermark.Promise;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Tells each {@link Audience} of a task its watermark. Under load that costs a record for every
 * partition, so it is done only so often.
 */
public final class WatermarkEmitter {
  /** What {@link #nanosUntilDue} returns if there is nothing to tell. */
  public static final long NOTHING = Long.MAX_VALUE;

  private static final long MIN_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long GAP_PER_RECORD_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  /** Over all of a task's promises, which keeps its stamps small. */
  private static final int MAX_NAMED_PARTITIONS = 32;

  /** By the id of the shuffle. */
  private final Map<String, Audience> audiences = new LinkedHashMap<>();

  private final boolean byRecords;
  private final long gapNanos;
  private long nextNanos;

  /**
   * @param senders the steps that write shuffles with event time, by topic
   * @param byRecords whether the shuffles alone must carry all, as in a run to the end
   */
  public WatermarkEmitter(Map<String, OperatorContext> senders, boolean byRecords, long nowNanos) {
    senders.forEach(
        (topic, sender) ->
            audiences.put(
                Stamp.idOf(topic),
                new Audience(topic, sender, MAX_NAMED_PARTITIONS / senders.size())));
    if (audiences.size() < senders.size()) {
      throw new IllegalStateException(
          "Two of the shuffles " + senders.keySet() + " have names with one hash. Rename one.");
    }
    this.byRecords = byRecords;
    this.gapNanos =
        Math.max(
            MIN_GAP_NANOS,
            GAP_PER_RECORD_NANOS
                * audiences.values().stream().mapToInt(Audience::partitions).sum());
    this.nextNanos = nowNanos;
  }

  public long nanosUntilDue(long nowNanos) {
    long nanos = NOTHING;
    for (Audience audience : audiences.values()) {
      TimeStatus news = audience.news();
      if (news != null) {
        nanos = Math.min(nanos, news.closed() ? 0 : Math.max(0, nextNanos - nowNanos));
      }
    }
    return nanos;
  }

  /**
   * Call it at a cut, when all other records are written and nothing can be undone any more. The
   * task has {@code read} so many records so far.
   */
  public void emitIfDue(long tenure, long read, long nowNanos) {
    if (nanosUntilDue(nowNanos) == 0) {
      nextNanos = nowNanos + gapNanos;
      audiences.values().forEach(audience -> audience.tell(tenure, read, byRecords));
    }
  }

  /** Returns what the task's stamps are to promise, by the id of the shuffle. */
  public Map<String, Promise> promises(long tenure) {
    Map<String, Promise> promises = new HashMap<>();
    audiences.forEach(
        (id, audience) -> {
          Promise promise = audience.promise(tenure);
          if (promise != null) {
            promises.put(id, promise);
          }
        });
    return promises;
  }
}
