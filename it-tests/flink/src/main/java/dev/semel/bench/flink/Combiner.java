package dev.semel.bench.flink;

import java.util.HashMap;
import java.util.Map;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Folds records by group before a shuffle, like the local phase of an aggregate in Flink SQL. It
 * emits all that it holds ahead of every watermark and barrier, so it makes nothing late and needs
 * no state. It drops records behind the watermark. For the task's thread.
 *
 * @param <G> a group
 * @param <A> what a group's records are folded into
 */
abstract class Combiner<I, G, A, O> extends AbstractStreamOperator<O>
    implements OneInputStreamOperator<I, O> {
  private static final int MOST_RECORDS_HELD = 100_000;

  private final Map<G, A> groups = new HashMap<>();
  private int recordsHeld;
  private long watermark = Long.MIN_VALUE;

  abstract G groupOf(I record);

  abstract A empty();

  abstract void add(A folded, I record);

  abstract void emit(G group, A folded);

  @Override
  public final void processElement(StreamRecord<I> element) {
    if (element.getTimestamp() <= watermark) {
      return;
    }
    I record = element.getValue();
    add(groups.computeIfAbsent(groupOf(record), unused -> empty()), record);
    if (++recordsHeld == MOST_RECORDS_HELD) {
      flush();
    }
  }

  @Override
  public final void processWatermark(Watermark mark) throws Exception {
    flush();
    watermark = mark.getTimestamp();
    super.processWatermark(mark);
  }

  @Override
  public final void prepareSnapshotPreBarrier(long checkpointId) {
    flush();
  }

  private void flush() {
    groups.forEach(this::emit);
    groups.clear();
    recordsHeld = 0;
  }
}
