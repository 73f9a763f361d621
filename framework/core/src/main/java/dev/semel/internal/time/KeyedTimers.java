package dev.semel.internal.time;

import dev.semel.internal.model.Rejection;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.model.Timeliness;
import dev.semel.internal.operator.Firing;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.Segment;
import dev.semel.internal.operator.StepTimers;
import dev.semel.internal.operator.TimerService;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.KeyScope;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.TimerQueue;
import dev.semel.internal.watermark.Horizon;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The timers of one process step. A timer is a cell under its key, domain and time, and an entry on
 * a timer queue. Setting one again finds the cell and does nothing; cancelling deletes only the
 * cell, and the entry then fires nothing.
 *
 * <p>A timer's results must not lie in a window that has closed. So one that is set for the past
 * has the time of its record, and the time that was asked for as its note. If that record was
 * behind and the timer is overdue, its results have the watermark, and its entry is due just before
 * that.
 */
public final class KeyedTimers {
  private static final String TIME = "the timer's time";

  /** These begin the subkey of a timer's cell. */
  static final long IN_EVENT_TIME = 0;

  private static final long ON_WALL_CLOCK = 1;
  private static final byte[] SET = {1};
  private static final int OVERDUE_NOTE_BYTES = Long.BYTES + 1;
  private static final byte TAKEN = 0;
  private static final byte STILL_SET = 1;

  /** Runs an author's function for a timer. */
  @FunctionalInterface
  public interface Handler {
    void fire(RecordContext record, long millis, boolean inEventTime);
  }

  private final TopicSpec keys;
  private final boolean timed;
  private final Handler handler;
  private final OperatorContext context;
  private final Cells timers;
  private final TimerQueue inEventTime;
  private final TimerQueue onWallClock;
  private boolean firing;

  /** {@code timed} says whether the flow has event time. */
  public KeyedTimers(
      String name, TopicSpec keys, boolean timed, Handler handler, OperatorContext context) {
    this.keys = keys;
    this.timed = timed;
    this.handler = handler;
    this.context = context;
    List<StateSpec> states = states(name);
    this.timers = context.state().cells(states.get(0));

    this.inEventTime =
        timerQueue(TimerService.Domain.EVENT_TIME, states.get(1), this::runInEventTime);
    this.onWallClock =
        timerQueue(TimerService.Domain.WALL_CLOCK, states.get(2), this::runOnWallClock);
  }

  public static List<StateSpec> states(String name) {
    return List.of(
        StateSpec.ofBytes(name, StateKind.BuiltIn.TIMERS),
        TimerService.Domain.EVENT_TIME.timerQueue(name, "agenda"),
        TimerService.Domain.WALL_CLOCK.timerQueue(name, "clock"));
  }

  /** Sets a timer for the key of {@code record}, which is what the step is working on. */
  public void set(RecordContext record, TimerService.Domain domain, long millis) {
    byte[] key = KeyScope.require(record.sourceKey());
    boolean eventTime = domain == TimerService.Domain.EVENT_TIME;
    if (eventTime && !timed) {
      throw new Rejection(
          "it sets a timer in event time, and the flow has none. Read the topic with an EventTime");
    }
    // Otherwise a timer that sets the next would keep the final close going for ever.
    boolean closing =
        firing && context.horizon().closed() && record.eventTime() >= context.horizon().watermark();
    Times.checkNotSeconds(
        TIME,
        Times.check(TIME, millis),
        eventTime ? record.eventTime() : context.clock().nowMillis());
    if (closing || cell(key, domain, millis).exists()) {
      return;
    }
    timers.set(SET);
    if (!eventTime) {
      onWallClock.add(millis - 1, key, Times.NO_NOTE);
    } else if (Math.max(millis, record.eventTime()) < Times.progressOf(record)) {
      inEventTime.add(
          Times.progressOf(record) - 1,
          key,
          ByteBuffer.allocate(OVERDUE_NOTE_BYTES).putLong(millis).array());
    } else if (millis >= record.eventTime()) {
      inEventTime.add(millis, key, Times.NO_NOTE);
    } else {
      inEventTime.add(
          record.eventTime(), key, ByteBuffer.allocate(Long.BYTES).putLong(millis).array());
    }
  }

  public void cancel(RecordContext record, TimerService.Domain domain, long millis) {
    if (delete(KeyScope.require(record.sourceKey()), domain, millis)
        && domain == TimerService.Domain.EVENT_TIME) {
      inEventTime.noteCancelled();
    }
  }

  /** Deletes the timer of an entry that is due, and returns whether it was still set. */
  private boolean take(byte[] key, TimerService.Domain domain, long millis) {
    boolean set = delete(key, domain, millis);
    if (!set && domain == TimerService.Domain.EVENT_TIME) {
      inEventTime.noteCancelledTaken();
    }
    return set;
  }

  /** Deletes a timer, and returns whether it was set. */
  private boolean delete(byte[] key, TimerService.Domain domain, long millis) {
    boolean set = cell(key, domain, millis).exists();
    if (set) {
      timers.set(null);
    }
    return set;
  }

  private Cells cell(byte[] key, TimerService.Domain domain, long millis) {
    return timers.at(
        key, domain == TimerService.Domain.EVENT_TIME ? IN_EVENT_TIME : ON_WALL_CLOCK, millis);
  }

  /** A detached timer is its note, after one byte that says whether it can still be cancelled. */
  private TimerQueue timerQueue(
      TimerService.Domain domain, StateSpec state, TimerService.Handler run) {
    TimerService.Handler fire =
        (time, key, note) -> {
          if (take(key, domain, timeSet(domain, time, note))) {
            run.fire(time, key, note);
          }
        };
    Firing.Detacher detacher =
        new Firing.Detacher() {
          @Override
          public byte @Nullable [] detach(long time, byte[] key, byte[] note) {
            return take(key, domain, timeSet(domain, time, note)) ? marked(TAKEN, note) : null;
          }

          @Override
          public byte[] postpone(long time, byte[] key, byte[] note) {
            return marked(STILL_SET, note);
          }
        };
    TimerService.Handler deliver =
        (time, key, detached) ->
            (detached[0] == TAKEN ? run : fire)
                .fire(time, key, Arrays.copyOfRange(detached, 1, detached.length));
    return context
        .task()
        .timers
        .create(context, domain, state, StepTimers.Kind.TIMER, fire, detacher, deliver);
  }

  private static byte[] marked(byte mark, byte[] note) {
    return ByteBuffer.allocate(1 + note.length).put(mark).put(note).array();
  }

  /** Returns the time that the author gave for an entry. */
  private static long timeSet(TimerService.Domain domain, long time, byte[] note) {
    return domain == TimerService.Domain.WALL_CLOCK
        ? time + 1
        : note.length == 0 ? time : ByteBuffer.wrap(note).getLong();
  }

  private void runInEventTime(long time, byte[] key, byte[] note) {
    boolean overdue = note.length == OVERDUE_NOTE_BYTES;
    if (overdue) {
      // Its results must not have a lower position than those of the record that set it.
      context.task().cause.advance();
    }
    firing = true;
    try {
      handler.fire(
          context.made(keys, key, overdue ? time + 1 : time),
          timeSet(TimerService.Domain.EVENT_TIME, time, note),
          true);
    } finally {
      firing = false;
    }
  }

  private void runOnWallClock(long time, byte[] key, byte[] note) {
    Horizon horizon = context.horizon();
    long position =
        horizon.closed() || horizon.floor() == Timeliness.CLOSED
            ? horizon.position()
            : horizon.floor();
    long watermark = horizon.timeAt(position);
    context
        .task()
        .cause
        .set(timed ? Math.min(position, horizon.position()) : Segment.NO_HOLD, null);
    long eventTime =
        !timed
            ? TimeStatus.NO_TIME
            : watermark == TimeStatus.NO_TIME ? context.clock().nowMillis() : watermark;
    handler.fire(
        context.made(keys, key, eventTime),
        timeSet(TimerService.Domain.WALL_CLOCK, time, note),
        false);
  }
}
