package dev.semel.internal.time;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.json.JsonSerde;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.model.Timeliness;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.Source;
import dev.semel.internal.operator.Waiter;
import dev.semel.internal.record.OutOfOrder;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.watermark.InputClock;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads a topic with event time: moves the partition's watermark, and marks what is behind it. */
public final class TimedSource extends Source {

  private final TopicSpec topic;
  private final EventTimeSpec spec;
  private final InputClock input;
  private final RecordTimes times;
  private final WritingTime written;
  private final Operator next;

  public TimedSource(TopicSpec topic, EventTimeSpec spec, OperatorContext context) {
    super(topic.name(), context);
    this.topic = topic;
    this.spec = spec;
    this.input = Objects.requireNonNull(context.clock().input(topic.name()));
    this.times = new RecordTimes(topic, spec, input, context.clock());
    this.written = new WritingTime(input, context.clock());
    this.next = context.next();
  }

  @Override
  protected void feed(InputBatch batch, int index) {
    Object value = topic.decodeValue(batch, index);
    long timestamp = batch.timestamp(index);
    long time = times.of(value, batch, index);
    if (tooFarAhead(time)) {
      setAside(requireNonNull(pendingRecordOf(batch, index)), time);
      return;
    }
    boolean jumped = confirmClaim(times.undated(value), time, timestamp);
    long position = position();
    Timeliness timeliness = hear(times.undated(value), time, timestamp);
    if (jumped && mustFollowTimers(position)) {
      PendingRecord pendingRecord =
          requireNonNull(pendingRecordOf(batch, index)).timed(time, timeliness);
      context.pendingRecords().add(new Waiter(this, pendingRecord, position));
      return;
    }
    OutOfOrder outOfOrder =
        timeliness == null
            ? null
            : OutOfOrder.of(requireNonNull(pendingRecordOf(batch, index)).timed(time, timeliness));
    next.accept(
        RecordContext.read(topic, batch, index, timestamp, time, batch.partition().partition())
            .placed(position, outOfOrder),
        value);
  }

  @Override
  protected Waiter detach(InputBatch batch, int index) {
    PendingRecord pendingRecord = requireNonNull(pendingRecordOf(batch, index));
    boolean undated = false;
    long time = batch.notedTime(index);
    try {
      if (time == TimeStatus.NO_TIME) {
        Object value = topic.decodeValue(batch, index);
        undated = times.undated(value);
        time = times.of(value, batch, index);
      }
    } catch (RuntimeException e) {
      return hopeless(e)
          ? new Waiter(this, pendingRecord, NO_HOLD)
          : new Waiter(
              this,
              pendingRecord.timed(TimeStatus.NO_TIME, new Timeliness(input.floor(), false, null)),
              position());
    }
    if (tooFarAhead(time)) {
      return new Waiter(this, pendingRecord, NO_HOLD);
    }
    return read(pendingRecord, undated, time);
  }

  /** Moves time by a record that is to wait. */
  private Waiter read(PendingRecord pendingRecord, boolean undated, long time) {
    confirmClaim(undated, time, pendingRecord.timestamp());
    long position = position();
    return new Waiter(
        this, pendingRecord.timed(time, hear(undated, time, pendingRecord.timestamp())), position);
  }

  /** Returns whether the record is at fault, so that no retry would find its time. */
  private boolean hopeless(RuntimeException failure) {
    return failure instanceof Rejection own
        && (own.getCause() == null || topic.values() instanceof JsonSerde);
  }

  @Override
  protected boolean stopsInput(Waiter waiter) {
    return waiter.pendingRecord.eventTime() == TimeStatus.NO_TIME
        && waiter.hold != NO_HOLD
        && !waiter.pendingRecord.redriven();
  }

  /** Its time is found anew, since it may be that which has been mended. */
  @Override
  public Waiter redriven(PendingRecord pendingRecord) {
    return new Waiter(
        this,
        pendingRecord.timed(TimeStatus.NO_TIME, new Timeliness(input.floor(), false, null)),
        position());
  }

  @Override
  protected void resume(PendingRecord pendingRecord, long position) {
    Object value = topic.decodeValue(pendingRecord.headers(), pendingRecord.valueCopy());
    if (pendingRecord.eventTime() != TimeStatus.NO_TIME) {
      next.accept(RecordContext.resumed(topic, pendingRecord, position), value);
      return;
    }
    long time = times.of(value, pendingRecord.timestamp());
    if (tooFarAhead(time)) {
      setAside(pendingRecord, time);
      return;
    }
    Timeliness then = pendingRecord.timeliness();
    if (then != null
        && !pendingRecord.redriven()
        && !context.pendingRecords().has(this, pendingRecord.key())) {
      // It has stopped the input, so it is read only now. It then waits as any record that was
      // read: a failure of its steps must not undo what it does to time, and timers may come first.
      context.pendingRecords().add(read(pendingRecord, times.undated(value), time));
      return;
    }
    long floor = then != null ? then.watermark() : position != NO_HOLD ? position : input.floor();
    long place = Math.min(position, position());
    Timeliness timeliness =
        times.undated(value)
            ? new Timeliness(floor, true, spec.setAside())
            : Timeliness.of(time, floor, spec.setAside());
    if (!pendingRecord.redriven()) {
      hear(times.undated(value), time, pendingRecord.timestamp());
    }
    next.accept(RecordContext.resumed(topic, pendingRecord.timed(time, timeliness), place), value);
  }

  @Override
  public boolean wantsLookAhead() {
    TimeStatus.Claim claim = input.claim();
    return claim != null && !claim.fast() && context.task().timers.strict();
  }

  @Override
  protected void lookAhead(InputBatch batch, int index) {
    try {
      Object value = topic.decodeValue(batch, index);
      long time = times.of(value, batch, index);
      if (!tooFarAhead(time)) {
        confirmClaim(times.undated(value), time, batch.timestamp(index));
      }
    } catch (RuntimeException e) {
      // It confirms nothing, and fails again when it is fed.
    }
  }

  /**
   * Lets a record confirm the jump before it, and returns whether there was one. That counts
   * towards the record's own position.
   */
  private boolean confirmClaim(boolean undated, long time, long timestamp) {
    if (input.claim() == null || undated) {
      return false;
    }
    input.confirm(watermarkFor(time, timestamp));
    return true;
  }

  /** Timers are due here only if the look ahead has failed, which a retry may have been for. */
  private boolean mustFollowTimers(long position) {
    return context.task().pendingRecords() != null && awaitsEntryBefore(position);
  }

  /** Moves the watermark by a record, and returns what later steps must know of it. */
  private @Nullable Timeliness hear(boolean undated, long time, long timestamp) {
    if (undated) {
      return new Timeliness(input.floor(), true, spec.setAside());
    }
    long to = watermarkFor(time, timestamp);
    input.confirm(to);
    Timeliness timeliness = Timeliness.of(time, input.floor(), spec.setAside());
    input.heard(to, written.bound(time, timestamp) > context.clock().nowMillis());
    written.heard(time, timestamp);
    return timeliness;
  }

  /** Nothing can have happened after it was written, nor after now. */
  private long watermarkFor(long time, long timestamp) {
    return Math.min(written.bound(time, timestamp), context.clock().nowMillis())
        - spec.disorderMillis();
  }

  private boolean tooFarAhead(long time) {
    return time > context.clock().nowMillis() + spec.aheadMillis();
  }

  private void setAside(PendingRecord pendingRecord, long time) {
    String target = spec.setAside();
    if (target == null) {
      throw new Rejection(
          "its event time, %s, is more than %s ahead of the clock. EventTime.setAsideTo gives such records a topic"
              .formatted(Instant.ofEpochMilli(time), Duration.ofMillis(spec.aheadMillis())));
    }
    context.task().late.addFuture(target, pendingRecord, time);
  }
}
