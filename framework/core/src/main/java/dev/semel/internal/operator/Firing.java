package dev.semel.internal.operator;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.model.Letter;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.state.Agenda;
import org.jspecify.annotations.Nullable;

/**
 * The segment of an alarm whose entries run user code. It splits a firing in two, so that the step
 * can move on while the part that failed waits for a retry or is a dead letter.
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

  private final Alarms.Domain domain;
  private final Detacher detacher;
  private final Alarms.Handler deliverer;

  /** {@code deliverer} gets what was detached in place of the note. */
  Firing(
      String state,
      Alarms.Domain domain,
      Detacher detacher,
      Alarms.Handler deliverer,
      Wiring wiring) {
    super("firing", state, wiring);
    this.domain = domain;
    this.detacher = detacher;
    this.deliverer = deliverer;
  }

  @Nullable Waiter detach(Agenda.Entry entry) {
    return waiterOf(entry, detacher.detach(entry.time, entry.key, entry.note));
  }

  @Nullable Waiter postpone(Agenda.Entry entry) {
    return waiterOf(entry, detacher.postpone(entry.time, entry.key, entry.note));
  }

  private @Nullable Waiter waiterOf(Agenda.Entry entry, byte @Nullable [] detached) {
    if (detached == null) {
      return null;
    }
    boolean timed = domain == Alarms.Domain.EVENT_TIME;
    Letter letter =
        new Letter(
            name,
            entry.key,
            detached,
            Item.NO_HEADERS,
            entry.time,
            timed ? entry.time : TimeStatus.NO_TIME,
            wiring.shop().task.partition(),
            null,
            "",
            false,
            null);
    return new Waiter(this, letter, timed ? entry.time + wiring.horizon().lag() : NO_HOLD);
  }

  @Override
  public void resume(Letter letter, long position) {
    wiring.enter();
    wiring.shop().cause.set(position, Straggler.of(letter));
    deliverer.fire(
        letter.timestamp(), requireNonNull(letter.key()), requireNonNull(letter.value()));
  }
}
