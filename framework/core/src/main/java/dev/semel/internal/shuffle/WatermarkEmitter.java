package dev.semel.internal.shuffle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.model.ShuffleTopic;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.PendingRecords;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.state.TimerQueue;
import dev.semel.internal.watermark.Horizon;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Tells every partition of a task's shuffles its watermark. With as many senders as partitions that
 * is the square of their number in records, so it is done only so often.
 */
public final class WatermarkEmitter {
  /** What {@link #nanosUntilDue} returns if there is nothing to tell. */
  public static final long NOTHING = Long.MAX_VALUE;

  private static final long MIN_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long GAP_PER_RECORD_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  /** One shuffle, and what it has been told. */
  private static final class Audience {
    final ShuffleTopic shuffle;
    final OperatorContext sender;
    TimeStatus told = TimeStatus.NONE;

    Audience(String topic, OperatorContext sender) {
      this.shuffle = sender.task().pipeline.shuffle(topic);
      this.sender = sender;
    }

    /** It never passes an entry or a pending record whose results are still to come. */
    TimeStatus now() {
      Horizon horizon = sender.horizon();
      PendingRecords pendingRecords = sender.task().pendingRecords();
      long pending = sender.task().timers.firstPendingFor(sender);
      return horizon.closed()
              && pending == TimerQueue.NEVER
              && (pendingRecords == null || !pendingRecords.anyFeeds(sender.route()))
          ? TimeStatus.closedAt(horizon.position())
          : TimeStatus.at(horizon.timeAt(Math.min(horizon.position(), pending)));
    }

    boolean isNews(TimeStatus now) {
      return !told.closed() && (now.closed() || now.watermark() > told.watermark());
    }
  }

  private final List<Audience> audiences = new ArrayList<>();
  private final long gapNanos;
  private long nextNanos;

  /** {@code senders} are the steps that write shuffles with event time, by topic. */
  public WatermarkEmitter(Map<String, OperatorContext> senders, long nowNanos) {
    senders.forEach((topic, sender) -> audiences.add(new Audience(topic, sender)));
    this.gapNanos =
        Math.max(
            MIN_GAP_NANOS,
            GAP_PER_RECORD_NANOS
                * audiences.stream().mapToInt(one -> one.shuffle.partitions()).sum());
    this.nextNanos = nowNanos;
  }

  public long nanosUntilDue(long nowNanos) {
    long nanos = NOTHING;
    for (Audience audience : audiences) {
      TimeStatus now = audience.now();
      if (audience.isNews(now)) {
        nanos = Math.min(nanos, now.closed() ? 0 : Math.max(0, nextNanos - nowNanos));
      }
    }
    return nanos;
  }

  /** Call it at a cut, when all other records are written and nothing can be undone any more. */
  public void emitIfDue(long nowNanos) {
    if (nanosUntilDue(nowNanos) > 0) {
      return;
    }
    nextNanos = nowNanos + gapNanos;
    for (Audience audience : audiences) {
      TimeStatus now = audience.now();
      if (audience.isNews(now)) {
        audience.told = now;
        tell(audience.shuffle, audience.sender, now);
      }
    }
  }

  private static void tell(ShuffleTopic shuffle, OperatorContext sender, TimeStatus time) {
    TaskId task = sender.task().id;
    byte[] name = task.stage().getBytes(UTF_8);
    byte[] value =
        Envelope.begin(
                Envelope.WATERMARK,
                task.partition(),
                time.watermark(),
                1 + Integer.BYTES + name.length)
            .put((byte) (time.closed() ? 1 : 0))
            .putInt(sender.task().pipeline.tasks(task.stage()))
            .put(name)
            .array();
    for (int partition = 0; partition < shuffle.partitions(); partition++) {
      sender.destination().write(shuffle, partition, null, value, RecordContext.NO_HEADERS);
    }
  }
}
