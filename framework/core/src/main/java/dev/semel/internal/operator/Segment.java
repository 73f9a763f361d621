package dev.semel.internal.operator;

import dev.semel.internal.model.Letter;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.model.Timeliness;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The start of the steps that are rolled back together: a source, a shuffle, a firing or a call.
 * What fails in them can be given to it again as a {@link Letter}.
 */
public abstract class Segment {
  /** The position of what has no event time. */
  public static final long NO_HOLD = Long.MAX_VALUE;

  /** It is stored in letters, so it cannot change. */
  public final String name;

  protected final Wiring wiring;

  /** The holds of its waiting letters, each with how many have it. */
  final TreeMap<Long, Integer> holds = new TreeMap<>();

  /** How many of its letters wait, with or without a hold. */
  int waiting;

  /** {@code kind} and {@code subject} make its name. */
  protected Segment(String kind, String subject, Wiring wiring) {
    this.name = kind + " " + subject;
    this.wiring = wiring;
  }

  public final int step() {
    return wiring.step();
  }

  /** Puts what happens from now on down to its step. */
  public final void enter() {
    wiring.enter();
  }

  /** Starts a letter through the steps, at the position that it had when it began to wait. */
  public abstract void resume(Letter letter, long position);

  /** Returns a dead letter as it enters again: at the watermark of now, and judged by that. */
  public Waiter redriven(Letter letter) {
    long floor = wiring.horizon().floor();
    long time = letter.eventTime();
    return time == TimeStatus.NO_TIME
        ? new Waiter(this, letter, NO_HOLD)
        : new Waiter(
            this,
            letter.timed(time, Timeliness.of(time, floor, null)),
            Math.min(floor, wiring.horizon().position()));
  }

  /** Returns whether its letters may yet reach a step. */
  final boolean feeds(Route step) {
    return step.feeders().get(wiring.step());
  }

  /** Returns whether no further input may be read until this waiter of its own has gone on. */
  protected boolean stopsInput(Waiter waiter) {
    return false;
  }

  /**
   * Returns whether a key's letters keep order only among its own. Otherwise they do among all that
   * wait for a retry.
   */
  protected boolean ownOrder() {
    return false;
  }

  /** Hears that a waiter is first of its key, and due. */
  protected void ready(Waiter waiter) {
    wiring.room().offer(new Turn(waiter, null, null));
  }

  /** Goes on with a waiter that has had its turn, and has left the room. */
  protected void proceed(Waiter waiter, @Nullable Object result) {
    resume(waiter.letter, waiter.hold);
  }

  /** Returns whether it has enough to do, given so many letters more that are about to be ready. */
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
