package dev.semel.internal.operator;

import dev.semel.internal.model.Waiting;
import dev.semel.internal.state.TimerQueue;
import dev.semel.internal.watermark.Horizon;
import org.jspecify.annotations.Nullable;

/** One timer queue of a step, and what fires its entries. */
public final class StepTimers {
  /** What an entry is that gives a result. */
  public enum Kind {
    RECORD("record"),
    UNMATCHED("unmatched record"),
    WINDOW("window"),
    SESSION("session"),
    TIMER("timer"),
    /** A record for the windows that it is not late for, which count already or soon will. */
    PARTLY_LATE("window");

    /** Names an entry in an error. */
    final String noun;

    Kind(String noun) {
      this.noun = noun;
    }

    /** Returns whether its result is of the time when it was due, and not of the state of now. */
    boolean holdsItsResult() {
      return this != TIMER && this != PARTLY_LATE;
    }

    Waiting times(long count) {
      return switch (this) {
        case RECORD, UNMATCHED -> new Waiting(count, 0, 0);
        case WINDOW, SESSION -> new Waiting(0, count, 0);
        case TIMER -> new Waiting(0, 0, count);
        case PARTLY_LATE -> Waiting.NOTHING;
      };
    }
  }

  final OperatorContext context;

  /** Names one of its entries in an error. */
  final String what;

  final TimerQueue timerQueue;
  final TimerService.Handler handler;

  /** Null if its entries run no user code. */
  final @Nullable Firing firing;

  /** Whether its entries delete what any pending record may still need. Nothing waits for those. */
  final boolean last;

  private Horizon horizon;

  /** Whether an entry has been taken since the last savepoint. */
  private boolean taken;

  StepTimers(
      OperatorContext context,
      String what,
      TimerQueue timerQueue,
      TimerService.Handler handler,
      @Nullable Firing firing,
      boolean last) {
    this.context = context;
    this.what = what;
    this.timerQueue = timerQueue;
    this.handler = handler;
    this.firing = firing;
    this.last = last;
    this.horizon = context.horizon();
  }

  public TimerQueue timerQueue() {
    return timerQueue;
  }

  public Horizon horizon() {
    return horizon;
  }

  /** Has its entries wait for the inputs of a further step. */
  public void alsoServe(OperatorContext step) {
    horizon = horizon.and(step.horizon());
  }

  TimerQueue.Entry take() {
    taken = true;
    return timerQueue.take();
  }

  /** Precedes each savepoint, if it goes by event time. */
  void notePassed() {
    if (taken) {
      taken = false;
      timerQueue.notePassed(horizon.watermark());
    }
  }

  /** Returns the position of its next entry if event time has passed that, or else never. */
  long duePosition() {
    long time = timerQueue.nextTime();
    return time != TimerQueue.NEVER && time + horizon.lag() < horizon.dueBefore()
        ? time + horizon.lag()
        : TimerQueue.NEVER;
  }
}
