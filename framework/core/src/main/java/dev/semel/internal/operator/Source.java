package dev.semel.internal.operator;

import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Partitioning;
import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.watermark.InputClock;
import org.jspecify.annotations.Nullable;

/** Starts one input topic's records through the steps. */
public abstract class Source extends Segment {
  private static final String KIND = "topic";

  /** Null for an input without event time. */
  private final @Nullable InputClock clock;

  /** The number of tasks that each key's place is checked against, or 0. */
  private final int placedAmong;

  protected Source(String topic, OperatorContext context) {
    super(KIND, topic, context);
    this.clock = context.clock().input(topic);

    PipelineContext pipeline = context.task().pipeline;
    this.placedAmong =
        pipeline.placedByRescale(topic) ? pipeline.tasks(context.task().id.stage()) : 0;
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
    if (placedAmong > 0) {
      checkPlace(batch.key(index));
    }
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

  /**
   * A producer may go on with the old partition count for minutes, or have a partitioner of its
   * own.
   */
  private void checkPlace(byte @Nullable [] key) {
    TaskId task = context.task().id;
    if (key != null && Partitioning.of(key, placedAmong) != task.partition()) {
      throw new Rejection(
              ("since a rescale, its key belongs in partition %d, where Kafka's Java producer puts it among %d. Its producer chooses partitions in another way,"
                      + " or did not yet know the new ones. To go on, read the topic through a shuffle with %2$d partitions, followed by inStage(\"%s\")")
                  .formatted(Partitioning.of(key, placedAmong), placedAmong, task.stage()))
          .within(Rejection.Scope.NO_POLICY);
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
