package dev.semel.internal.window;

import dev.semel.internal.aggregate.Accumulators;
import dev.semel.internal.aggregate.Fold;
import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.model.Timeliness;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.StepTimers;
import dev.semel.internal.operator.TimerService;
import dev.semel.internal.record.OutOfOrder;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.state.KeyScope;
import dev.semel.internal.state.TimerQueue;
import dev.semel.internal.state.ValueCodec;
import dev.semel.internal.time.Times;
import dev.semel.internal.window.OpenSessions.Session;
import org.jspecify.annotations.Nullable;

/**
 * Session windows. A record merges the {@link OpenSessions} of its key that it is within the gap
 * of.
 *
 * <p>The key has one live entry on the timer queue, no later than its first session's end. A record
 * that only lengthens a session adds none: the entry fires, finds nothing to close, and is set
 * again.
 */
final class SessionWindows implements Operator {
  private final WindowStep step;
  private final Fold fold;
  private final long gap;
  private final OperatorContext context;
  private final ValueCodec codec;
  private final Accumulators accumulators;
  private final OpenSessions open;
  private final TimerQueue timerQueue;
  private final @Nullable EarlyUpdates early;

  SessionWindows(WindowStep step, long gap, OperatorContext context) {
    this.step = step;
    this.fold = step.fold();
    this.gap = gap;
    this.context = context;
    this.codec = fold.codec(context, step.name());
    this.timerQueue =
        context
            .task()
            .timers
            .create(
                context,
                TimerService.Domain.EVENT_TIME,
                step.timerQueue(),
                StepTimers.Kind.SESSION,
                this::close,
                this::detach,
                this::deliver);
    this.accumulators = new Accumulators(fold, step.name(), true, context);
    this.open = new OpenSessions(step, gap, accumulators, codec, context);
    this.early = step.early() ? new EarlyUpdates(context) : null;
    context.onPartial(step.name(), this::acceptPartial);
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    if (record.behind()) {
      refuse(record);
      return;
    }
    Session session = open(record, record.eventTime());
    session.accumulator = accumulators.add(session.accumulator, value);
  }

  private void acceptPartial(RecordContext record, byte[] partial) {
    Timeliness timeliness =
        Timeliness.of(WindowSpec.Session.firstOf(partial), context.horizon().floor(), null);
    if (record.behind() || timeliness != null) {
      refuse(
          record.behind()
              ? record
              : record.placed(
                  record.position(),
                  OutOfOrder.of(
                      PendingRecord.ofPart(
                          record.sourceKey(), partial, record.eventTime(), timeliness))));
      return;
    }
    Session session = open(record, WindowSpec.Session.firstOf(partial));
    session.accumulator = accumulators.merge(session.accumulator, accumulatorOf(partial));
  }

  /** Any record that is behind may belong to a session that has closed. */
  private void refuse(RecordContext record) {
    context.refuse(record);
  }

  /** Returns the session that reaches at least from {@code first} to the record's time. */
  private Session open(RecordContext record, long first) {
    byte[] key = KeyScope.require(record.sourceKey());
    OpenSessions.OfKey sessions = open.getOrAdd(key);
    Session session = open.over(key, sessions, first, record.eventTime());
    arm(key, sessions);
    if (early != null) {
      early.note(key, session.first);
    }
    return session;
  }

  private void arm(byte[] key, OpenSessions.OfKey sessions) {
    long due = sessions.earliestLast() + gap;
    if (due < sessions.armed) {
      sessions.armed = due;
      timerQueue.add(due, key, Times.NO_NOTE);
    }
  }

  private void close(long time, byte[] key, byte[] note) {
    Session ended = takeEnded(time, key);
    if (ended != null) {
      Object whole = accumulators.whole(ended.accumulator);
      accumulators.release(ended.accumulator, time);
      step.emit(context, key, ended.first, time, time, whole, true);
    }
  }

  private byte @Nullable [] detach(long time, byte[] key, byte[] note) {
    Session ended = takeEnded(time, key);
    if (ended == null) {
      return null;
    }
    byte[] detached = codec.encode(accumulators.detach(ended.accumulator));
    accumulators.release(ended.accumulator, time);
    return WindowSpec.Session.part(ended.first, detached);
  }

  private void deliver(long time, byte[] key, byte[] detached) {
    step.emit(
        context,
        key,
        WindowSpec.Session.firstOf(detached),
        time,
        time,
        accumulators.reattach(accumulatorOf(detached)),
        true);
  }

  private Object accumulatorOf(byte[] part) {
    return codec.decode(WindowSpec.Session.accumulatorOf(part));
  }

  private @Nullable Session takeEnded(long time, byte[] key) {
    OpenSessions.OfKey sessions = open.get(key);
    if (sessions == null || sessions.armed != time) {
      return null;
    }
    Session ended =
        sessions.earliestLast() + gap == time ? open.removeEarliest(key, sessions) : null;
    sessions.armed = TimerQueue.NEVER;
    if (sessions.earliestLast() == TimerQueue.NEVER) {
      open.delete(key);
    } else {
      arm(key, sessions);
    }
    return ended;
  }

  @Override
  public void beforeSavepoint() {
    if (early != null) {
      context.task().cause.set(context.horizon().position(), null);
      early.release(this::emitEarly);
    }
  }

  /** Gives one result for each open session that holds any of these times. */
  private void emitEarly(byte[] key, long[] times) {
    long told = Long.MIN_VALUE;
    for (long time : times) {
      Session session = time <= told || context.horizon().closed() ? null : open.holding(key, time);
      if (session != null && session.last + gap >= context.horizon().watermark()) {
        told = session.last;
        step.emit(
            context,
            key,
            session.first,
            told + gap,
            told + gap,
            fold.snapshot(accumulators.whole(session.accumulator), codec),
            false);
      }
    }
  }

  @Override
  public void rollBack() {
    if (early != null) {
      early.clear();
    }
  }
}
