package dev.semel.internal.operator;

import dev.semel.internal.key.Texts;
import dev.semel.internal.model.Waiting;
import dev.semel.internal.state.Agenda;
import dev.semel.internal.state.StateSpec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * All that one task has put off until a later time. An entry is due once its time is below its
 * step's watermark, or the wall clock.
 *
 * <p>Entries fire in order of {@linkplain Horizon position} over the whole task, and earlier steps
 * first within one position. What a firing passes on has its position or a later one. So a step has
 * had all its records up to a time before it fires at that time, with no watermark to pass from
 * step to step.
 *
 * <p>Waiting keeps that order. A waiting letter holds back the entries from its position on, and
 * whatever could tell the difference waits for those entries in turn; see {@link Route#awaited}.
 * What has the lowest position waits for nothing, so the task always moves on.
 */
public final class Alarms {

  /** What an alarm's times are. */
  public enum Domain {
    EVENT_TIME,
    WALL_CLOCK;

    /**
     * Returns the state that holds the entries of the alarm {@code role} of the step {@code name}.
     */
    public StateSpec agenda(String name, String role) {
      return StateSpec.serving(
          name, role, "agenda in " + name().toLowerCase(Locale.ROOT).replace('_', ' '));
    }
  }

  /** Runs when an entry is due. */
  @FunctionalInterface
  public interface Handler {
    void fire(long time, byte[] key, byte[] note);
  }

  private final TaskClock clock;
  private final Cause cause;

  /** In the order of their steps, and of their making within one. */
  private final List<Alarm> inEventTime = new ArrayList<>();

  private final List<Alarm> onWallClock = new ArrayList<>();
  private final Map<Alarm, Alarm.Kind> counted = new LinkedHashMap<>();
  private @Nullable WaitingRoom room;

  /** The sources whose records could tell how soon an entry fires. */
  private final List<Source> ordered = new ArrayList<>();

  private boolean open;
  private @Nullable Alarm lastAlarm;
  private Agenda.@Nullable Entry lastEntry;

  Alarms(TaskClock clock, Cause cause) {
    this.clock = clock;
    this.cause = cause;
  }

  /** Has each alarm wait for the letters that may yet reach its step. */
  void waitFor(WaitingRoom waiting) {
    room = waiting;
  }

  /** Returns the agenda for a step to add to. {@code what} names one of its entries in an error. */
  public Agenda create(
      Wiring wiring, Domain domain, StateSpec state, String what, Handler handler) {
    return add(wiring, domain, state, what, handler, null, false).agenda;
  }

  /** As {@link #create}, for entries that delete what any waiting letter may still need. */
  public Alarm createLast(
      Wiring wiring, Domain domain, StateSpec state, String what, Handler handler) {
    return add(wiring, domain, state, what, handler, null, true);
  }

  /** As the other, for entries that run user code; see {@link Firing}. */
  public Agenda create(
      Wiring wiring,
      Domain domain,
      StateSpec state,
      Alarm.Kind kind,
      Handler handler,
      Firing.Detacher detacher,
      Handler deliverer) {
    Firing firing =
        wiring.shop().register(new Firing(state.name(), domain, detacher, deliverer, wiring));
    Alarm alarm = add(wiring, domain, state, kind.noun, handler, firing, false);
    if (domain == Domain.EVENT_TIME) {
      alarm.agenda.keepCount();
      counted.put(alarm, kind);
    }
    return alarm.agenda;
  }

  /** Tells how many results wait for event time at each step. Expiries are none. */
  public void forEachWaiting(BiConsumer<Horizon, Waiting> listener) {
    counted.forEach(
        (alarm, kind) -> listener.accept(alarm.horizon(), kind.times(alarm.agenda.count())));
  }

  private Alarm add(
      Wiring wiring,
      Domain domain,
      StateSpec state,
      String what,
      Handler handler,
      @Nullable Firing firing,
      boolean last) {
    Alarm alarm = new Alarm(wiring, what, wiring.state().agenda(state), handler, firing, last);
    List<Alarm> alarms = domain == Domain.EVENT_TIME ? inEventTime : onWallClock;
    alarms.add(alarm);
    alarms.sort(Comparator.comparingInt(one -> one.last ? Integer.MAX_VALUE : one.wiring.step()));
    return alarm;
  }

  void order(Source source) {
    if (!source.wiring.route().awaited().isEmpty()) {
      ordered.add(source);
    }
  }

  /**
   * Returns whether entries must fire between records. Otherwise they wait for the end of a run,
   * which is cheaper.
   */
  public boolean strict() {
    return !ordered.isEmpty() && !inEventTime.isEmpty();
  }

  /**
   * Raises each input to the watermark that its steps have acted on, unless it has. An input is
   * below that only if an upgrade has led it to a further step, or its stamp was erased. It would
   * then open closed windows again.
   */
  public void open() {
    if (!open) {
      inEventTime.forEach(alarm -> alarm.horizon().startAtLeastAt(alarm.agenda.passed()));
      open = true;
    }
  }

  public boolean dueBeforeNextRecord() {
    return strict() && dueInEventTime();
  }

  /**
   * Returns whether input must wait for an entry that is due, and that a waiting letter holds back.
   */
  public boolean stopInput() {
    if (room == null || room.isEmpty()) {
      return false;
    }
    for (int i = 0; i < ordered.size(); i++) {
      if (precede(ordered.get(i))) {
        return !dueInEventTime();
      }
    }
    return false;
  }

  /** Returns whether an entry must fire before the source's next record. */
  boolean precede(Source source) {
    return firstDueOf(source.wiring.route().awaited()) < source.position();
  }

  /** Returns the least position of the due entries of some steps, held back or not. */
  long firstDueOf(BitSet steps) {
    long first = Agenda.NEVER;
    for (int i = 0; !steps.isEmpty() && i < inEventTime.size(); i++) {
      Alarm alarm = inEventTime.get(i);
      if (!alarm.last && steps.get(alarm.wiring.step())) {
        first = Math.min(first, alarm.duePosition());
      }
    }
    return first;
  }

  /**
   * Returns the least position that a due entry or a waiting letter may yet bring to a step, its
   * own included, or never.
   */
  public long firstPendingFor(Wiring step) {
    BitSet steps = (BitSet) step.route().feeders().clone();
    steps.set(step.step());
    return Math.min(
        firstDueOf(steps), room == null ? Agenda.NEVER : room.firstHoldOf(steps, false));
  }

  public boolean dueInEventTime() {
    return nextInEventTime() != null;
  }

  /** Returns the position of the entry that would fire next in event time, or never. */
  public long nextPosition() {
    Alarm alarm = nextInEventTime();
    return alarm == null ? Agenda.NEVER : alarm.duePosition();
  }

  public boolean due() {
    return next() != null;
  }

  public long nextWallClockTime() {
    Alarm alarm = nextOnWallClock(Agenda.NEVER);
    return alarm == null ? Agenda.NEVER : alarm.agenda.nextTime();
  }

  private @Nullable Alarm next() {
    Alarm alarm = nextInEventTime();
    return alarm != null ? alarm : nextOnWallClock(clock.nowMillis());
  }

  private @Nullable Alarm nextInEventTime() {
    Alarm earliest = null;
    long first = Agenda.NEVER;
    for (int i = 0; i < inEventTime.size(); i++) {
      Alarm alarm = inEventTime.get(i);
      long position = alarm.duePosition();
      if (position < first && !mustWait(alarm, position)) {
        earliest = alarm;
        first = position;
      }
    }
    return earliest;
  }

  /** An entry also waits for those of earlier steps that are held back, since they may feed it. */
  private boolean mustWait(Alarm alarm, long position) {
    Route route = alarm.wiring.route();
    return room != null
        && !room.isEmpty()
        && (room.holds(alarm, position)
            || firstDueOf(route.awaited()) < position
            || firstDueOf(route.feeders()) <= position);
  }

  private @Nullable Alarm nextOnWallClock(long before) {
    Alarm earliest = null;
    long first = before;
    for (int i = 0; i < onWallClock.size(); i++) {
      long time = onWallClock.get(i).agenda.nextTime();
      if (time < first && !clock.closed()) {
        earliest = onWallClock.get(i);
        first = time;
      }
    }
    return earliest;
  }

  /**
   * Fires the next entry, if one is due.
   *
   * @param release lets go what steps hold back from earlier firings, which another alarm must see
   */
  @SuppressWarnings("ReferenceEquality")
  public void fireNext(Runnable release) {
    Alarm alarm = next();
    if (alarm != lastAlarm) {
      release.run();
      alarm = next();
    }
    if (alarm != null) {
      Agenda.Entry entry = alarm.take();
      lastAlarm = alarm;
      lastEntry = entry;
      alarm.wiring.enter();
      long position =
          onWallClock.contains(alarm) ? Segment.NO_HOLD : entry.time + alarm.horizon().lag();
      if (alarm.firing == null
          || room == null
          || !room.hasBefore(alarm.firing, entry.key, position)) {
        cause.set(position, null);
        alarm.handler.fire(entry.time, entry.key, entry.note);
        return;
      }
      Waiter behind = alarm.firing.postpone(entry);
      if (behind != null) {
        room.add(behind);
      }
    }
  }

  /** Takes the entry that is due in place of firing it. Returns null if it cannot be a letter. */
  public @Nullable Waiter detachNext() {
    Alarm alarm = next();
    return alarm == null || alarm.firing == null ? null : alarm.firing.detach(alarm.take());
  }

  /** Names what fired last, as the subject of a sentence. */
  public String describeLast() {
    return lastAlarm == null || lastEntry == null
        ? "A timer or window"
        : "The %s of the key %s, due at %s,"
            .formatted(
                lastAlarm.what,
                Texts.printable(lastEntry.key),
                Instant.ofEpochMilli(lastEntry.time));
  }

  /** Precedes each cut, once the operators have had their turn. */
  public void store() {
    inEventTime.forEach(Alarm::notePassed);
    inEventTime.forEach(alarm -> alarm.agenda.store());
    onWallClock.forEach(alarm -> alarm.agenda.store());
  }

  public void saved() {
    inEventTime.forEach(alarm -> alarm.agenda.saved());
    onWallClock.forEach(alarm -> alarm.agenda.saved());
  }

  public void discard() {
    inEventTime.forEach(alarm -> alarm.agenda.discard());
    onWallClock.forEach(alarm -> alarm.agenda.discard());
  }
}
