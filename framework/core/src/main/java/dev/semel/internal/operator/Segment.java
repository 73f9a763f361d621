package dev.semel.internal.operator;

import dev.semel.internal.model.Letter;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.model.TimeStatus;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The start of the steps that are rolled back together: a source, a shuffle, a firing or a call.
 * What fails in them can be given to it again as a {@link Letter}.
 */
public abstract class Segment {
  /** What {@link #holdFor} returns for a letter without event time. */
  public static final long NO_HOLD = Long.MAX_VALUE;

  /** It is stored in letters, so it cannot change. */
  public final String name;

  protected final Wiring wiring;

  /** The holds of its waiting letters, each with how many have it. */
  final TreeMap<Long, Integer> holds = new TreeMap<>();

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

  /** Returns whether its letters have no event time until it resumes them. */
  public boolean findsEventTime() {
    return false;
  }

  /** Starts a letter through the steps. One whose event time is below {@code floor} is late. */
  public abstract void resume(Letter letter, long floor);

  /** Returns the event time that later steps must not fire at while the letter waits. */
  public long holdFor(Letter letter) {
    return letter.eventTime() == TimeStatus.NO_TIME ? NO_HOLD : letter.eventTime();
  }

  /**
   * Returns whether its waiting letters may yet reach that step. Steps come after those that feed
   * them.
   */
  boolean mayFeed(int step) {
    return step > wiring.step();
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

  /** Returns the failure of a redriven letter that is behind the watermark. */
  public static Rejection tooLate() {
    return new Rejection(
            "it was redriven after the watermark had passed it, and a window, a join, a sort or a shuffle follows")
        .within(Rejection.Scope.NO_RETRY);
  }
}
