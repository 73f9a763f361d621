package dev.semel.internal.time;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.watermark.InputClock;
import dev.semel.internal.watermark.TaskClock;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Finds the event times of one source partition's records. */
final class RecordTimes {
  private static final String EVENT_TIME = "its event time";

  private final TopicSpec topic;
  private final EventTimeSpec spec;
  private final InputClock input;
  private final TaskClock clock;

  RecordTimes(TopicSpec topic, EventTimeSpec spec, InputClock input, TaskClock clock) {
    this.topic = topic;
    this.spec = spec;
    this.input = input;
    this.clock = clock;
  }

  /** Returns whether a value is a tombstone, in a topic whose times are in the values. */
  boolean undated(@Nullable Object value) {
    return value == null && spec.timeOf() != null;
  }

  /**
   * Returns the time of a record that has been decoded. It is found only once, since the records
   * after it have been judged by it, and a second try may fail.
   */
  long of(@Nullable Object value, InputBatch batch, int index) {
    if (undated(value)) {
      return ofTombstone(batch, index);
    }
    long time = batch.notedTime(index);
    if (time == TimeStatus.NO_TIME) {
      time = of(value, batch.timestamp(index));
      batch.noteTime(index, time);
    }
    return time;
  }

  long of(@Nullable Object value, long timestamp) {
    if (undated(value)) {
      return ofTombstone(timestamp);
    }
    ToLongFunction<Object> function = spec.timeOf();
    if (function == null && timestamp < 0) {
      throw new Rejection("it has no timestamp to take its event time from");
    }
    long time =
        Times.check(
            EVENT_TIME, function == null ? timestamp : function.applyAsLong(requireNonNull(value)));
    if (time < Times.YEAR_1971 && !spec.early1970()) {
      Times.checkNotSeconds(EVENT_TIME, time, greatest());
    }
    return time;
  }

  /**
   * A time that nothing has confirmed may be a wrong record's, or a backfill's timestamp, which is
   * years ahead of its data. The first record after the tombstone can show that.
   */
  private long ofTombstone(InputBatch batch, int index) {
    long time = ofTombstone(batch.timestamp(index));
    boolean inDoubt = input.claim() != null || confirmed() == TimeStatus.NO_TIME;
    for (int later = index + 1; inDoubt && later < batch.size(); later++) {
      try {
        Object value = topic.decodeValue(batch, later);
        if (value != null) {
          long next = of(value, batch, later);
          return time - next > InputClock.JUMP_MILLIS ? Math.max(next, confirmed()) : time;
        }
      } catch (RuntimeException e) {
        // It tells nothing, and fails again when it is fed.
      }
    }
    return time;
  }

  private long ofTombstone(long timestamp) {
    long greatest = greatest();
    if (greatest == TimeStatus.NO_TIME) {
      return timestamp < 0 ? clock.nowMillis() : Math.min(timestamp, clock.nowMillis());
    }
    TimeStatus.Ceiling ceiling = input.ceiling();
    if (ceiling != null && timestamp == ceiling.timestamp()) {
      return Math.max(ceiling.lastTime(), confirmed()); // It was written with that record.
    }
    TimeStatus.Claim claim = input.claim();
    boolean refutesClaim =
        claim != null
            && timestamp >= Times.YEAR_1971
            && greatest - timestamp > (claim.fast() ? 0 : InputClock.JUMP_MILLIS);
    return refutesClaim ? Math.max(timestamp, confirmed()) : greatest;
  }

  /** Returns the partition's greatest time, even if that is in doubt. */
  private long greatest() {
    TimeStatus.Claim claim = input.claim();
    return claim == null ? confirmed() : claim.watermark() + spec.disorderMillis();
  }

  private long confirmed() {
    long watermark = input.watermark();
    return watermark == TimeStatus.NO_TIME ? watermark : watermark + spec.disorderMillis();
  }
}
