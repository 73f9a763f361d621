package dev.semel.internal.shuffle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.model.ShuffleTopic;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.PendingRecords;
import dev.semel.internal.state.TimerQueue;
import dev.semel.internal.watermark.Horizon;
import dev.semel.internal.watermark.Promise;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * The partitions of one shuffle, and what one task has told them of its watermark. Processing
 * thread only.
 *
 * <p>A watermark record reaches its partition at once. But if every task sent one to every
 * partition, each move of time would cost the square of their number. So a task does that only
 * after it has read as many records. Otherwise it tells the partitions that it has written to, and
 * the rest learn the watermark from the {@link Promise} in its stamp.
 */
final class Audience {
  private final ShuffleTopic shuffle;
  private final OperatorContext sender;
  private final int maxToldSince;
  private final BitSet written;

  private TimeStatus told = TimeStatus.NONE;
  private long toldAll = TimeStatus.NO_TIME;
  private final Map<Integer, Long> toldSince = new HashMap<>();
  private long readWhenToldAll;

  /** {@code maxToldSince} is how many partitions the stamp has room to name. */
  Audience(String topic, OperatorContext sender, int maxToldSince) {
    this.shuffle = sender.task().pipeline.shuffle(topic);
    this.sender = sender;
    this.maxToldSince = maxToldSince;
    this.written = writtenBy(sender);
  }

  /** Returns where a step must note each partition that it writes to. */
  static BitSet writtenBy(OperatorContext sender) {
    return sender.task().shared("written by " + sender.step(), BitSet.class, BitSet::new);
  }

  int partitions() {
    return shuffle.partitions();
  }

  /** Returns the watermark if that has moved since it was last told, and otherwise null. */
  @Nullable TimeStatus news() {
    TimeStatus now = now();
    return !told.closed() && (now.closed() || now.watermark() > told.watermark()) ? now : null;
  }

  /** It never passes an entry or a pending record whose results are still to come. */
  private TimeStatus now() {
    Horizon horizon = sender.horizon();
    PendingRecords pendingRecords = sender.task().pendingRecords();
    long pending = sender.task().timers.firstPendingFor(sender);
    return horizon.closed()
            && pending == TimerQueue.NEVER
            && (pendingRecords == null || !pendingRecords.anyFeeds(sender.route()))
        ? TimeStatus.closedAt(horizon.position())
        : TimeStatus.at(horizon.timeAt(Math.min(horizon.position(), pending)));
  }

  /**
   * Tells the news, if there is any.
   *
   * @param tenure see {@link Promise}
   * @param read how many records the task has read so far
   * @param byRecords whether every partition is to get a record, whatever that costs
   */
  void tell(long tenure, long read, boolean byRecords) {
    TimeStatus now = news();
    if (now == null) {
      return;
    }
    told = now;
    written.stream().forEach(partition -> toldSince.put(partition, now.watermark()));
    if (byRecords
        || promise(tenure) == null
        || toldSince.size() > maxToldSince
        || read - readWhenToldAll >= shuffle.partitions()) {
      written.set(0, shuffle.partitions());
      toldAll = now.watermark();
      toldSince.clear();
      readWhenToldAll = read;
    }
    byte[] value = recordOf(now);
    Header[] headers = Envelope.marking(tenure);
    written.stream()
        .forEach(partition -> sender.destination().write(shuffle, partition, null, value, headers));
    written.clear();
  }

  /** Returns null if the receivers must go by the watermark records alone. */
  @Nullable Promise promise(long tenure) {
    return told.closed() || toldAll == TimeStatus.NO_TIME
        ? null
        : new Promise(tenure, told.watermark(), toldAll, Map.copyOf(toldSince));
  }

  private byte[] recordOf(TimeStatus time) {
    TaskId task = sender.task().id;
    byte[] name = task.stage().getBytes(UTF_8);
    return Envelope.begin(
            Envelope.WATERMARK, task.partition(), time.watermark(), 1 + Integer.BYTES + name.length)
        .put((byte) (time.closed() ? 1 : 0))
        .putInt(sender.task().pipeline.tasks(task.stage()))
        .put(name)
        .array();
  }
}
