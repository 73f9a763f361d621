package dev.semel.internal.operator;

import dev.semel.internal.model.Letter;
import dev.semel.internal.state.Agenda;
import dev.semel.internal.state.StateSpec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * All that one task has put off until a later time. An entry is due once its time is below the
 * watermark, or the wall clock.
 *
 * <p>Entries fire in order of event time over the whole task, and earlier steps first within one
 * time. What a firing passes on has its time or a later one. So a step has had all its records up
 * to a time before it fires at that time, with no watermark to pass from step to step.
 */
public final class Alarms {
  private static final int MAX_KEY_CHARS = 80;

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

  private record Alarm(
      Wiring wiring,
      String what,
      Agenda agenda,
      Handler handler,
      @Nullable Firing firing,
      int heldAsStep) {}

  private final TaskClock clock;

  /** In the order of their steps, and of their making within one. */
  private final List<Alarm> inEventTime = new ArrayList<>();

  private final List<Alarm> onWallClock = new ArrayList<>();
  private @Nullable WaitingRoom room;
  private boolean strict;
  private @Nullable Alarm lastAlarm;
  private Agenda.@Nullable Entry lastEntry;

  Alarms(TaskClock clock) {
    this.clock = clock;
  }

  /** Has each alarm wait for the letters that may yet reach its step. */
  void waitFor(WaitingRoom waiting) {
    room = waiting;
  }

  /** Returns the agenda for a step to add to. {@code what} names one of its entries in an error. */
  public Agenda create(
      Wiring wiring, Domain domain, StateSpec state, String what, Handler handler) {
    return add(wiring, domain, state, what, handler, null, wiring.step());
  }

  /** As {@link #create}, for entries that delete what any waiting letter may still need. */
  public Agenda createLast(
      Wiring wiring, Domain domain, StateSpec state, String what, Handler handler) {
    return add(wiring, domain, state, what, handler, null, Integer.MAX_VALUE);
  }

  /** As the other, for entries that run user code; see {@link Firing}. */
  public Agenda create(
      Wiring wiring,
      Domain domain,
      StateSpec state,
      String what,
      Handler handler,
      Firing.Detacher detacher,
      Handler deliverer) {
    return add(
        wiring,
        domain,
        state,
        what,
        handler,
        wiring.shop().register(new Firing(state.name(), domain, detacher, deliverer, wiring)),
        wiring.step());
  }

  private Agenda add(
      Wiring wiring,
      Domain domain,
      StateSpec state,
      String what,
      Handler handler,
      @Nullable Firing firing,
      int heldAsStep) {
    Agenda agenda = wiring.state().agenda(state);
    List<Alarm> alarms = domain == Domain.EVENT_TIME ? inEventTime : onWallClock;
    alarms.add(new Alarm(wiring, what, agenda, handler, firing, heldAsStep));
    alarms.sort(Comparator.comparingInt(alarm -> alarm.wiring.step()));
    return agenda;
  }

  /**
   * Notes that some step could tell how soon an entry fires. Otherwise firings wait for the end of
   * a run of records, which is cheaper.
   */
  public void requireStrictOrder() {
    strict = true;
  }

  public boolean dueBeforeNextRecord() {
    return strict && dueInEventTime();
  }

  public boolean dueInEventTime() {
    return nextInEventTime() != null;
  }

  public boolean due() {
    return next() != null;
  }

  /** Returns the earliest event time that a firing or a waiting letter may still have. */
  public long nextEventTime() {
    return Math.min(
        nextTime(inEventTime), room == null ? Agenda.NEVER : room.holdOn(Integer.MAX_VALUE));
  }

  public long nextWallClockTime() {
    return clock.closed() ? Agenda.NEVER : nextTime(onWallClock);
  }

  private static long nextTime(List<Alarm> alarms) {
    long next = Agenda.NEVER;
    for (int i = 0; i < alarms.size(); i++) {
      next = Math.min(next, alarms.get(i).agenda.nextTime());
    }
    return next;
  }

  private @Nullable Alarm next() {
    Alarm alarm = nextInEventTime();
    return alarm != null || clock.closed() ? alarm : earliest(onWallClock, clock.nowMillis(), null);
  }

  private @Nullable Alarm nextInEventTime() {
    return inEventTime.isEmpty()
        ? null
        : earliest(inEventTime, clock.closed() ? Agenda.NEVER : clock.watermark(), room);
  }

  private static @Nullable Alarm earliest(
      List<Alarm> alarms, long before, @Nullable WaitingRoom room) {
    Alarm earliest = null;
    long time = before;
    for (int i = 0; i < alarms.size(); i++) {
      long own = alarms.get(i).agenda.nextTime();
      if (own < time && (room == null || own < room.holdOn(alarms.get(i).heldAsStep))) {
        earliest = alarms.get(i);
        time = own;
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
      Agenda.Entry entry = alarm.agenda.take();
      lastAlarm = alarm;
      lastEntry = entry;
      alarm.wiring.enter();
      if (alarm.firing == null || room == null || !room.has(alarm.firing, entry.key)) {
        alarm.handler.fire(entry.time, entry.key, entry.note);
        return;
      }
      Letter behind = alarm.firing.postpone(entry);
      if (behind != null) {
        room.add(new Waiter(alarm.firing, behind, alarm.firing.holdFor(behind)));
      }
    }
  }

  /** Takes the entry that is due in place of firing it. Returns null if it cannot be a letter. */
  public @Nullable Letter detachNext() {
    Alarm alarm = next();
    return alarm == null || alarm.firing == null ? null : alarm.firing.detach(alarm.agenda.take());
  }

  /** Names what fired last, as the subject of a sentence. */
  public String describeLast() {
    return lastAlarm == null || lastEntry == null
        ? "A timer or window"
        : "The %s of the key %s, due at %s,"
            .formatted(
                lastAlarm.what, printable(lastEntry.key), Instant.ofEpochMilli(lastEntry.time));
  }

  /** Returns a key's start, with all but plain ASCII in hex. */
  public static String printable(byte[] key) {
    String text = Bytes.wrap(Arrays.copyOf(key, Math.min(key.length, MAX_KEY_CHARS))).toString();
    return "'" + text + (key.length > MAX_KEY_CHARS ? "...'" : "'");
  }

  /** Precedes each cut, once the operators have had their turn. */
  public void store() {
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
