package dev.semel.internal.operator;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.record.OutOfOrder;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.state.TimerQueue;
import org.jspecify.annotations.Nullable;

/**
 * The segment of a timer queue whose entries run user code. It splits a firing in two, so that the
 * step can move on while the part that failed waits for a retry or is a dead letter.
 */
public final class Firing extends Segment {
  /**
   * Does to the state what the entry's firing does, and returns what it would pass on, or null. No
   * user code runs.
   */
  @FunctionalInterface
  public interface Detacher {
    byte @Nullable [] detach(long time, byte[] key, byte[] note);

    /**
     * As {@link #detach}, for an entry that goes behind waiting records of its key, which come
     * before it.
     */
    default byte @Nullable [] postpone(long time, byte[] key, byte[] note) {
      return detach(time, key, note);
    }
  }

  private final TimerService.Domain domain;
  private final StepTimers.Kind kind;
  private final Detacher detacher;
  private final TimerService.Handler deliverer;

  /** {@code deliverer} gets what was detached in place of the note. */
  Firing(
      String state,
      TimerService.Domain domain,
      StepTimers.Kind kind,
      Detacher detacher,
      TimerService.Handler deliverer,
      OperatorContext context) {
    super("firing", state, context);
    this.domain = domain;
    this.kind = kind;
    this.detacher = detacher;
    this.deliverer = deliverer;
  }

  @Nullable Waiter detach(TimerQueue.Entry entry) {
    return waiterOf(entry, detacher.detach(entry.time, entry.key, entry.note));
  }

  @Nullable Waiter postpone(TimerQueue.Entry entry) {
    return waiterOf(entry, detacher.postpone(entry.time, entry.key, entry.note));
  }

  private @Nullable Waiter waiterOf(TimerQueue.Entry entry, byte @Nullable [] detached) {
    if (detached == null) {
      return null;
    }
    boolean timed = domain == TimerService.Domain.EVENT_TIME;
    PendingRecord pendingRecord =
        new PendingRecord(
            name,
            entry.key,
            detached,
            RecordContext.NO_HEADERS,
            entry.time,
            timed ? entry.time : TimeStatus.NO_TIME,
            context.task().id.partition(),
            null,
            "",
            false,
            null,
            PendingRecord.PRESENT);
    return new Waiter(this, pendingRecord, timed ? entry.time + context.horizon().lag() : NO_HOLD);
  }

  @Override
  protected void resume(PendingRecord pendingRecord, long position) {
    context.task().cause.set(position, OutOfOrder.of(pendingRecord));
    Runnable firing =
        () ->
            deliverer.fire(
                pendingRecord.timestamp(),
                requireNonNull(pendingRecord.key()),
                requireNonNull(pendingRecord.value()));
    if (pendingRecord.redriven() && kind.holdsItsResult()) {
      context.task().cause.duringRedrive(step(), firing);
    } else {
      firing.run();
    }
  }
}
