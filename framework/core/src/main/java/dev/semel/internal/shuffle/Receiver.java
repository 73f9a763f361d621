package dev.semel.internal.shuffle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.semel.internal.commit.Stamp;
import dev.semel.internal.key.KeyGuard;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.model.Timeliness;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.Source;
import dev.semel.internal.record.OutOfOrder;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.watermark.InputClock;
import dev.semel.internal.watermark.Outlook;
import java.nio.ByteBuffer;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Reads one partition of a shuffle. */
public final class Receiver extends Source {
  private final TopicSpec topic;
  private final long[] entered;

  private final Operator next;
  private final @Nullable KeyGuard guard;
  private final @Nullable InputClock input;
  private final @Nullable UpstreamWatermarks lanes;

  /**
   * The task counts each row for this step in {@code entered}. It takes back those that are
   * watermarks.
   */
  public Receiver(ShuffleSpec spec, OperatorContext context, long[] entered) {
    super(spec.topic().name(), context);
    this.entered = entered;
    this.topic = spec.topic();

    this.next = context.next();
    this.guard = context.task().keys.guardOf(topic.name());
    this.input = context.clock().input(topic.name());
    this.lanes =
        spec.timed()
            ? new UpstreamWatermarks(
                context.task().pipeline.shuffle(topic.name()).senders(),
                context.task().pipeline::generation,
                context.state().cells(spec.upstreamWatermarks()))
            : null;
  }

  @Override
  protected void feed(InputBatch batch, int index) {
    ByteBuffer envelope = Envelope.open(batch.valueView(index));
    byte kind = envelope.get();
    int lane = envelope.getInt();
    long time = envelope.getLong();
    if (kind == Envelope.WATERMARK) {
      entered[step()]--;
      if (input != null && lanes != null) {
        boolean closed = envelope.get() != 0;
        int tasks = envelope.getInt();
        TaskId sender = new TaskId(new String(PackedBytes.rest(envelope), UTF_8), lane);
        input.raise(
            lanes.update(sender, tasks, Envelope.tenureIn(batch.headers(index)), time, closed));
      }
    } else if (kind == Envelope.PARTIAL) {
      merge(envelope, batch, index);
    } else if (kind == Envelope.MESSAGE || kind == Envelope.ROW) {
      throw Envelope.foreign();
    } else if ((kind & Envelope.REDRIVEN) != 0) {
      resume(requireNonNull(pendingRecordOf(batch, index)), position());
    } else {
      boolean ordinary = judge(time, Envelope.timeliness(envelope)) == null;
      RecordContext record =
          RecordContext.read(topic, batch, index, envelope.getLong(), time, lane)
              .placed(
                  position(),
                  ordinary ? null : OutOfOrder.of(requireNonNull(pendingRecordOf(batch, index))));
      next.accept(
          record, kind == Envelope.TOMBSTONE ? null : topic.decodeRest(record.headers(), envelope));
    }
  }

  /** Returns the move of time that the senders' stamps allow by now, if there is one. */
  public @Nullable Runnable promisedMove(boolean drained, Function<TaskId, Outlook> outlooks) {
    InputClock clock = input;
    if (clock == null || lanes == null || clock.closed()) {
      return null;
    }
    String id = Stamp.idOf(topic.name());
    long promised =
        lanes.promised(
            context.task().id.partition(),
            drained,
            sender -> outlooks.apply(sender).promises().get(id));
    return promised > clock.watermark() ? () -> clock.raise(TimeStatus.at(promised)) : null;
  }

  @Override
  public @Nullable PendingRecord pendingRecordOf(InputBatch batch, int index) {
    ByteBuffer envelope = Envelope.open(batch.valueView(index));
    byte kind = envelope.get();
    int lane = envelope.getInt();
    long time = envelope.getLong();
    if (!Envelope.isRecord(kind)) {
      return null;
    }
    Timeliness timeliness = judge(time, Envelope.timeliness(envelope));
    long timestamp = envelope.getLong();
    byte[] value = (kind & Envelope.TOMBSTONE) != 0 ? null : PackedBytes.rest(envelope);
    PendingRecord read =
        PendingRecord.of(name, batch, index, value, timestamp, time, lane).timed(time, timeliness);
    return (kind & Envelope.REDRIVEN) != 0 ? read.redrivenEarlier() : read;
  }

  @Override
  protected void resume(PendingRecord pendingRecord, long position) {
    next.accept(
        RecordContext.resumed(topic, pendingRecord, position),
        topic.decodeValue(pendingRecord.headers(), pendingRecord.valueCopy()));
  }

  private void merge(ByteBuffer packed, InputBatch batch, int index) {
    BiConsumer<RecordContext, byte[]> merger =
        context.task().mergerOf(Short.toUnsignedInt(packed.getShort()));
    while (merger != null && packed.hasRemaining()) {
      long time = packed.getLong();
      byte[] key = requireNonNull(PackedBytes.getBytes(packed));
      Header[] headers = PackedBytes.getHeaders(packed);
      byte[] accumulator = requireNonNull(PackedBytes.getBytes(packed));
      if (guard != null) {
        guard.check(key, headers, context.task().id.partition());
      }
      Timeliness timeliness = judge(time, null);
      OutOfOrder outOfOrder =
          timeliness == null
              ? null
              : OutOfOrder.of(
                  new PendingRecord(
                      name,
                      key,
                      accumulator,
                      headers,
                      RecordContext.NO_TIMESTAMP,
                      time,
                      0,
                      batch.origin(index),
                      "",
                      false,
                      timeliness,
                      PendingRecord.PRESENT));
      merger.accept(
          RecordContext.made(topic, key, headers, time).placed(position(), outOfOrder),
          accumulator);
    }
  }

  /**
   * Only what comes from a partition or a source that was added later is further behind here than
   * it says.
   */
  private @Nullable Timeliness judge(long time, @Nullable Timeliness carried) {
    if (input == null) {
      return null;
    }
    if (time == TimeStatus.NO_TIME) {
      throw new Rejection(
              "it was shuffled with no event time. Run the earlier version with --to-end --keep-open first")
          .within(Rejection.Scope.NO_POLICY);
    }
    return Timeliness.later(
        carried, Timeliness.of(time, input.floor(), carried == null ? null : carried.lateTopic()));
  }
}
