package dev.semel.internal.operator;

import dev.semel.internal.key.Texts;
import dev.semel.internal.model.SavepointParticipant;
import dev.semel.internal.model.Waiting;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.TimerQueue;
import dev.semel.internal.watermark.Horizon;
import dev.semel.internal.watermark.TaskClock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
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
 * <p>Waiting keeps that order. A pending record holds back the entries from its position on, and
 * whatever could tell the difference waits for those entries in turn; see {@link Route#awaited}.
 * What has the lowest position waits for nothing, so the task always moves on.
 */
public final class TimerService implements SavepointParticipant {

  /** What a timer queue's times are. */
  public enum Domain {
    EVENT_TIME,
    WALL_CLOCK;

    /**
     * Returns the state that holds the entries of the timer queue {@code role} of the step {@code
     * name}.
     */
    public StateSpec timerQueue(String name, String role) {
      return StateSpec.serving(
          name,
          role,
          this == EVENT_TIME
              ? StateKind.BuiltIn.EVENT_TIME_QUEUE
              : StateKind.BuiltIn.WALL_CLOCK_QUEUE);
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
  private final List<StepTimers> inEventTime = new ArrayList<>();

  private final List<StepTimers> onWallClock = new ArrayList<>();
  private final Map<StepTimers, StepTimers.Kind> counted = new LinkedHashMap<>();
  private @Nullable PendingRecords pendingRecords;

  /** The sources whose records could tell how soon an entry fires. */
  private final List<Source> ordered = new ArrayList<>();

  private boolean open;
  private @Nullable StepTimers lastStepTimers;
  private TimerQueue.@Nullable Entry lastEntry;

  TimerService(TaskClock clock, Cause cause) {
    this.clock = clock;
    this.cause = cause;
  }

  /** Has each timer queue wait for the pending records that may yet reach its step. */
  void waitFor(PendingRecords waiting) {
    pendingRecords = waiting;
  }

  /**
   * Returns the timer queue for a step to add to. {@code what} names one of its entries in an
   * error.
   */
  public TimerQueue create(
      OperatorContext context, Domain domain, StateSpec state, String what, Handler handler) {
    return add(context, domain, state, what, handler, null, false).timerQueue;
  }

  /** As {@link #create}, for entries that delete what any pending record may still need. */
  public StepTimers createLast(
      OperatorContext context, Domain domain, StateSpec state, String what, Handler handler) {
    return add(context, domain, state, what, handler, null, true);
  }

  /** As the other, for entries that run user code; see {@link Firing}. */
  public TimerQueue create(
      OperatorContext context,
      Domain domain,
      StateSpec state,
      StepTimers.Kind kind,
      Handler handler,
      Firing.Detacher detacher,
      Handler deliverer) {
    Firing firing =
        context
            .task()
            .register(new Firing(state.name(), domain, kind, detacher, deliverer, context));
    StepTimers stepTimers = add(context, domain, state, kind.noun, handler, firing, false);
    if (domain == Domain.EVENT_TIME) {
      stepTimers.timerQueue.keepCount();
      counted.put(stepTimers, kind);
    }
    return stepTimers.timerQueue;
  }

  /** Tells how many results wait for event time at each step. Expiries are none. */
  public void forEachWaiting(BiConsumer<Horizon, Waiting> listener) {
    counted.forEach(
        (stepTimers, kind) ->
            listener.accept(stepTimers.horizon(), kind.times(stepTimers.timerQueue.count())));
  }

  private StepTimers add(
      OperatorContext context,
      Domain domain,
      StateSpec state,
      String what,
      Handler handler,
      @Nullable Firing firing,
      boolean last) {
    StepTimers stepTimers =
        new StepTimers(context, what, context.state().timerQueue(state), handler, firing, last);
    List<StepTimers> timers = domain == Domain.EVENT_TIME ? inEventTime : onWallClock;
    timers.add(stepTimers);
    timers.sort(Comparator.comparingInt(one -> one.last ? Integer.MAX_VALUE : one.context.step()));
    return stepTimers;
  }

  void order(Source source) {
    if (!source.context.route().awaited().isEmpty()) {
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
      inEventTime.forEach(
          stepTimers -> stepTimers.horizon().startAtLeastAt(stepTimers.timerQueue.passed()));
      open = true;
    }
  }

  public boolean dueBeforeNextRecord() {
    return strict() && dueInEventTime();
  }

  /**
   * Returns whether input must wait for an entry that is due, and that a pending record holds back.
   */
  public boolean stopInput() {
    if (pendingRecords == null || pendingRecords.isEmpty()) {
      return false;
    }
    for (int i = 0; i < ordered.size(); i++) {
      if (precede(ordered.get(i))) {
        return !dueInEventTime();
      }
    }
    return false;
  }

  /** Returns whether a {@link #strict} task must end its run of records here. */
  public boolean interruptInput() {
    return dueInEventTime() || stopInput();
  }

  /** Returns whether an entry must fire before the source's next record. */
  boolean precede(Source source) {
    return firstDueOf(source.context.route().awaited()) < source.position();
  }

  /** Returns the least position of the due entries of some steps, held back or not. */
  long firstDueOf(BitSet steps) {
    long first = TimerQueue.NEVER;
    for (int i = 0; !steps.isEmpty() && i < inEventTime.size(); i++) {
      StepTimers stepTimers = inEventTime.get(i);
      if (!stepTimers.last && steps.get(stepTimers.context.step())) {
        first = Math.min(first, stepTimers.duePosition());
      }
    }
    return first;
  }

  /**
   * Returns the least position that a due entry or a pending record may yet bring to a step, its
   * own included, or never.
   */
  public long firstPendingFor(OperatorContext step) {
    BitSet steps = (BitSet) step.route().feeders().clone();
    steps.set(step.step());
    return Math.min(
        firstDueOf(steps),
        pendingRecords == null ? TimerQueue.NEVER : pendingRecords.firstHoldOf(steps, false));
  }

  public boolean dueInEventTime() {
    return nextInEventTime() != null;
  }

  /** Returns the position of the entry that would fire next in event time, or never. */
  public long nextPosition() {
    StepTimers stepTimers = nextInEventTime();
    return stepTimers == null ? TimerQueue.NEVER : stepTimers.duePosition();
  }

  public boolean due() {
    return next() != null;
  }

  /** Returns the earliest time among the entries in event time, due or not, or never. */
  public long nextEventTime() {
    return inEventTime.stream()
        .mapToLong(stepTimers -> stepTimers.timerQueue.nextTime())
        .min()
        .orElse(TimerQueue.NEVER);
  }

  public long nextWallClockTime() {
    StepTimers stepTimers = nextOnWallClock(TimerQueue.NEVER);
    return stepTimers == null ? TimerQueue.NEVER : stepTimers.timerQueue.nextTime();
  }

  private @Nullable StepTimers next() {
    StepTimers stepTimers = nextInEventTime();
    return stepTimers != null ? stepTimers : nextOnWallClock(clock.nowMillis());
  }

  private @Nullable StepTimers nextInEventTime() {
    StepTimers earliest = null;
    long first = TimerQueue.NEVER;
    for (int i = 0; i < inEventTime.size(); i++) {
      StepTimers stepTimers = inEventTime.get(i);
      long position = stepTimers.duePosition();
      if (position < first && !mustWait(stepTimers, position)) {
        earliest = stepTimers;
        first = position;
      }
    }
    return earliest;
  }

  /** An entry also waits for those of earlier steps that are held back, since they may feed it. */
  private boolean mustWait(StepTimers stepTimers, long position) {
    Route route = stepTimers.context.route();
    return pendingRecords != null
        && !pendingRecords.isEmpty()
        && (pendingRecords.holds(stepTimers, position)
            || firstDueOf(route.awaited()) < position
            || firstDueOf(route.feeders()) <= position);
  }

  private @Nullable StepTimers nextOnWallClock(long before) {
    StepTimers earliest = null;
    long first = before;
    for (int i = 0; i < onWallClock.size(); i++) {
      long time = onWallClock.get(i).timerQueue.nextTime();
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
   * @param release lets go what steps hold back from earlier firings, which another timer queue
   *     must see
   */
  @SuppressWarnings("ReferenceEquality")
  public void fireNext(Runnable release) {
    StepTimers stepTimers = next();
    if (stepTimers != lastStepTimers) {
      release.run();
      stepTimers = next();
    }
    if (stepTimers != null) {
      TimerQueue.Entry entry = stepTimers.take();
      lastStepTimers = stepTimers;
      lastEntry = entry;
      stepTimers.context.enter();
      long position =
          onWallClock.contains(stepTimers)
              ? Segment.NO_HOLD
              : entry.time + stepTimers.horizon().lag();
      if (stepTimers.firing == null
          || pendingRecords == null
          || !pendingRecords.hasBefore(stepTimers.firing, entry.key, position)) {
        cause.set(position, null);
        stepTimers.handler.fire(entry.time, entry.key, entry.note);
        return;
      }
      Waiter behind = stepTimers.firing.postpone(entry);
      if (behind != null) {
        pendingRecords.add(behind);
      }
    }
  }

  /**
   * Takes the entry that is due in place of firing it. Returns null if it cannot be a pending
   * record.
   */
  public @Nullable Waiter detachNext() {
    StepTimers stepTimers = next();
    return stepTimers == null || stepTimers.firing == null
        ? null
        : stepTimers.firing.detach(stepTimers.take());
  }

  /** Names what fired last, as the subject of a sentence. */
  public String describeLast() {
    return lastStepTimers == null || lastEntry == null
        ? "A timer or window"
        : "The %s of the key %s, due at %s,"
            .formatted(
                lastStepTimers.what,
                Texts.printable(lastEntry.key),
                Instant.ofEpochMilli(lastEntry.time));
  }

  @Override
  public void beforeSavepoint() {
    inEventTime.forEach(StepTimers::notePassed);
    inEventTime.forEach(stepTimers -> stepTimers.timerQueue.store());
    onWallClock.forEach(stepTimers -> stepTimers.timerQueue.store());
  }

  @Override
  public void saved() {
    inEventTime.forEach(stepTimers -> stepTimers.timerQueue.saved());
    onWallClock.forEach(stepTimers -> stepTimers.timerQueue.saved());
  }

  @Override
  public void rollBack() {
    inEventTime.forEach(stepTimers -> stepTimers.timerQueue.rollBack());
    onWallClock.forEach(stepTimers -> stepTimers.timerQueue.rollBack());
  }
}
