package dev.semel.internal.operator;

import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.watermark.InputClock;
import org.jspecify.annotations.Nullable;

/** Starts one input topic's records through the steps. */
public abstract class Source extends Segment {
  private static final String KIND = "topic";

  /** Null for an input without event time. */
  private final @Nullable InputClock clock;

  protected Source(String topic, OperatorContext context) {
    super(KIND, topic, context);
    this.clock = context.clock().input(topic);

    context.task().timers.order(this);
  }

  static String nameFor(String topic) {
    return KIND + " " + topic;
  }

  protected abstract void feed(InputBatch batch, int index);

  /** Returns null for what stands for no one record, such as a watermark. */
  public @Nullable PendingRecord pendingRecordOf(InputBatch batch, int index) {
    return PendingRecord.of(
        name,
        batch,
        index,
        batch.value(index),
        batch.timestamp(index),
        TimeStatus.NO_TIME,
        batch.partition().partition());
  }

  /**
   * Takes a record in place of feeding it. Time moves as if it were fed, so that what follows it
   * does not depend on whether it waits. Returns null as {@link #pendingRecordOf} does.
   */
  protected @Nullable Waiter detach(InputBatch batch, int index) {
    PendingRecord pendingRecord = pendingRecordOf(batch, index);
    return pendingRecord == null ? null : new Waiter(this, pendingRecord, position());
  }

  /** Returns the position of the next record. */
  protected final long position() {
    return clock == null ? NO_HOLD : clock.watermark();
  }

  /** Returns whether an entry must fire before a record at this position. */
  protected final boolean awaitsEntryBefore(long position) {
    return context.task().timers.firstDueOf(context.route().awaited()) < position;
  }

  @Override
  public Waiter redriven(PendingRecord pendingRecord) {
    return new Waiter(this, super.redriven(pendingRecord).pendingRecord, position());
  }

  /** Returns whether {@link #lookAhead} must come before the next record. */
  public boolean wantsLookAhead() {
    return false;
  }

  /**
   * Lets a record that is yet to be fed confirm the one before it, so that timers can fire between.
   */
  protected void lookAhead(InputBatch batch, int index) {}

  /**
   * Feeds a record, unless something that comes before it waits: a retry of its key, or a timer. It
   * then waits too.
   */
  public final void admit(InputBatch batch, int index) {
    context.enter();
    context.task().sizes.checkInput(batch, index);
    PendingRecords pendingRecords = context.task().pendingRecords();
    Waiter behind =
        pendingRecords != null
                && !pendingRecords.isEmpty()
                && ((pendingRecords.anyRetrying() && pendingRecords.has(this, batch.key(index)))
                    || context.task().timers.precede(this))
            ? detach(batch, index)
            : null;
    if (behind == null) {
      feed(batch, index);
    } else {
      context.pendingRecords().add(behind);
    }
  }

  /** Has it {@link #lookAhead look ahead} at a record. */
  public final void peek(InputBatch batch, int index) {
    context.enter();
    lookAhead(batch, index);
  }

  /** Has it {@link #detach} a record that has failed. */
  public final @Nullable Waiter detachFailed(InputBatch batch, int index) {
    context.enter();
    return detach(batch, index);
  }
}
