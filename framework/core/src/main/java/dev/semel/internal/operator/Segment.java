package dev.semel.internal.operator;

import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.model.Timeliness;
import dev.semel.internal.record.RecordContext;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The start of the steps that are rolled back together: a source, a shuffle, a firing or a call.
 * What fails in them can be given to it again as a {@link PendingRecord}.
 */
public abstract class Segment {
  /** The position of what has no event time. */
  public static final long NO_HOLD = RecordContext.NO_POSITION;

  /** It is stored in pending records, so it cannot change. */
  public final String name;

  protected final OperatorContext context;

  /** The holds of its pending records, each with how many have it. */
  final TreeMap<Long, Integer> holds = new TreeMap<>();

  /** How many pending records it has, with or without a hold. */
  int waiting;

  /** {@code kind} and {@code subject} make its name. */
  protected Segment(String kind, String subject, OperatorContext context) {
    this.name = kind + " " + subject;
    this.context = context;
  }

  public final int step() {
    return context.step();
  }

  /** Lets a {@link #redriven} record in, behind any of its key that wait. */
  public final void readmit(Waiter waiter) {
    context.enter();
    PendingRecords pendingRecords = context.task().pendingRecords();
    if (pendingRecords != null && pendingRecords.has(this, waiter.pendingRecord.key())) {
      pendingRecords.add(waiter);
    } else {
      resume(waiter.pendingRecord, waiter.hold);
    }
  }

  /**
   * Starts a pending record through the steps, at the position that it had when it began to wait.
   */
  protected abstract void resume(PendingRecord pendingRecord, long position);

  /** Returns a dead letter as it enters again: at the watermark of now, and judged by that. */
  public Waiter redriven(PendingRecord pendingRecord) {
    long floor = context.horizon().floor();
    long time = pendingRecord.eventTime();
    return time == TimeStatus.NO_TIME
        ? new Waiter(this, pendingRecord, NO_HOLD)
        : new Waiter(
            this,
            pendingRecord.timed(time, Timeliness.of(time, floor, null)),
            Math.min(floor, context.horizon().position()));
  }

  /** Returns whether its pending records may yet reach a step. */
  final boolean feeds(Route step) {
    return step.feeders().get(context.step());
  }

  /** Returns whether no further input may be read until this waiter of its own has gone on. */
  protected boolean stopsInput(Waiter waiter) {
    return false;
  }

  /**
   * Returns whether a key's pending records keep order only among its own. Otherwise they do among
   * all that wait for a retry.
   */
  protected boolean ownOrder() {
    return false;
  }

  /** Returns whether a waiter that it already has does all that a further one of this key would. */
  public boolean covers(byte @Nullable [] key) {
    return false;
  }

  /** Hears that a waiter is first of its key, and due. */
  protected void ready(Waiter waiter) {
    context.pendingRecords().offer(new Turn(waiter, null, null));
  }

  /** Goes on with a waiter that has had its turn, and is no longer pending. */
  protected void proceed(Waiter waiter, @Nullable Object result) {
    resume(waiter.pendingRecord, waiter.hold);
  }

  /**
   * Returns whether it has enough to do, given so many pending records more that are about to be
   * ready.
   */
  protected boolean saturated(int coming) {
    return false;
  }

  /** Looks after its calls, and returns how many nanoseconds it may be left alone. */
  protected long tend(long nowNanos, boolean mayCall) {
    return Long.MAX_VALUE;
  }

  /** Gives up its calls, since the tenure is over. */
  protected void close() {}
}
