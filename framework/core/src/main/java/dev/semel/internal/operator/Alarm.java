package dev.semel.internal.operator;

import dev.semel.internal.model.Waiting;
import dev.semel.internal.state.Agenda;
import org.jspecify.annotations.Nullable;

/** One agenda of a step, and what fires its entries. */
public final class Alarm {
  /** What an entry is that gives a result. */
  public enum Kind {
    RECORD("record"),
    UNMATCHED("unmatched record"),
    WINDOW("window"),
    SESSION("session"),
    TIMER("timer"),
    /** A record for the windows that it is not late for, which count already or soon will. */
    STRAGGLER("window");

    /** Names an entry in an error. */
    final String noun;

    Kind(String noun) {
      this.noun = noun;
    }

    Waiting times(long count) {
      return switch (this) {
        case RECORD, UNMATCHED -> new Waiting(count, 0, 0);
        case WINDOW, SESSION -> new Waiting(0, count, 0);
        case TIMER -> new Waiting(0, 0, count);
        case STRAGGLER -> Waiting.NOTHING;
      };
    }
  }

  final Wiring wiring;

  /** Names one of its entries in an error. */
  final String what;

  final Agenda agenda;
  final Alarms.Handler handler;

  /** Null if its entries run no user code. */
  final @Nullable Firing firing;

  /** Whether its entries delete what any waiting letter may still need. Nothing waits for those. */
  final boolean last;

  private Horizon horizon;

  /** Whether an entry has been taken since the last savepoint. */
  private boolean taken;

  Alarm(
      Wiring wiring,
      String what,
      Agenda agenda,
      Alarms.Handler handler,
      @Nullable Firing firing,
      boolean last) {
    this.wiring = wiring;
    this.what = what;
    this.agenda = agenda;
    this.handler = handler;
    this.firing = firing;
    this.last = last;
    this.horizon = wiring.horizon();
  }

  public Agenda agenda() {
    return agenda;
  }

  public Horizon horizon() {
    return horizon;
  }

  /** Has its entries wait for the inputs of a further step. */
  public void alsoServe(Wiring step) {
    horizon = horizon.and(step.horizon());
  }

  Agenda.Entry take() {
    taken = true;
    return agenda.take();
  }

  /** Precedes each savepoint, if it goes by event time. */
  void notePassed() {
    if (taken) {
      taken = false;
      agenda.notePassed(horizon.watermark());
    }
  }

  /** Returns the position of its next entry if event time has passed that, or else never. */
  long duePosition() {
    long time = agenda.nextTime();
    return time != Agenda.NEVER && time + horizon.lag() < horizon.dueBefore()
        ? time + horizon.lag()
        : Agenda.NEVER;
  }
}
