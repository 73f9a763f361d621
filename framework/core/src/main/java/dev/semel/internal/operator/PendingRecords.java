package dev.semel.internal.operator;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.model.CauseChain;
import dev.semel.internal.model.SavepointParticipant;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The records of one task that wait for a call or a retry, or behind one of their key that does.
 * They are state, so the task's offsets move on past them, and so do its other keys.
 *
 * <p>Only the first of a key is ever tried, and only once it is past a savepoint. So no call is
 * made for a record that is then rolled back, and no replay makes one again.
 */
public final class PendingRecords implements SavepointParticipant {
  private static final int MAX_RECORDS = 10_000;

  /** The objects of a pending record, here and in the cache. */
  private static final int BYTES_PER_RECORD = 300;

  private record Uncommitted(long epoch, List<Waiter> waiters) {}

  private final PendingCells cells;
  private final BufferLimiter limiter;
  private final long maxBytes;
  private final List<Segment> segments;
  private final KeyQueues queues;
  private final Queue<Waiter> delayed =
      new PriorityQueue<>(
          Comparator.comparingLong((Waiter waiter) -> waiter.dueMillis)
              .thenComparingLong(waiter -> waiter.serial));
  private final TurnQueue turns;
  private final Deque<Uncommitted> sealed = new ArrayDeque<>();
  private List<Waiter> unsealed = new ArrayList<>();

  // Since the last savepoint.
  private final Deque<Runnable> undo = new ArrayDeque<>();
  private final List<Waiter> touched = new ArrayList<>();
  private int added;

  private int size;
  private int retrying;
  private int stoppingInput;
  private long bytes;
  private boolean open;

  /** {@code segments} will hold all of the task's by the time of {@link #open}. */
  PendingRecords(
      Cells cells,
      List<Segment> segments,
      BufferLimiter limiter,
      TimerService timers,
      long maxBytes) {
    this.cells = new PendingCells(cells);
    this.segments = segments;
    this.limiter = limiter;
    this.maxBytes = maxBytes;
    this.turns =
        new TurnQueue(
            segment -> {
              BitSet awaited = segment.context.route().awaited();
              return Math.min(timers.firstDueOf(awaited), firstHoldOf(awaited, true));
            });
    this.queues = new KeyQueues(turns);
  }

  public static StateSpec state(String stage) {
    return StateSpec.serving(stage, "waiting", StateKind.BuiltIn.PENDING_RECORDS);
  }

  /**
   * Reads what an earlier tenure left, and returns true, unless it has. Nothing else may come
   * before.
   */
  public boolean open(Function<String, Segment> byName) {
    if (open) {
      return false;
    }
    List<Waiter> left = cells.load(byName);
    left.forEach(waiter -> enter(waiter, false));
    left.forEach(this::scheduleFirstOf);
    open = true;
    return true;
  }

  public int size() {
    return size;
  }

  public boolean isEmpty() {
    return size == 0;
  }

  /** Returns whether it is at its bound, as opposed to having enough to call. */
  public boolean full() {
    return size >= MAX_RECORDS || (size > 0 && bytes >= maxBytes);
  }

  /** Returns whether the task may do work that could add to it. */
  public boolean accepting() {
    return !saturated() && !full();
  }

  private boolean saturated() {
    for (int i = 0; i < segments.size(); i++) {
      if (segments.get(i).saturated(added)) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether an entry may fire although this is full, since a waiter must follow it. */
  public boolean needsFiringAt(long position) {
    return turns.anyAfter(position) && !saturated();
  }

  /** Returns whether a record waits whose event time is not known, and may move the watermark. */
  public boolean stopsInput() {
    return stoppingInput > 0;
  }

  boolean anyRetrying() {
    return retrying > 0;
  }

  public boolean has(Segment segment, byte @Nullable [] key) {
    return size > 0 && key != null && queues.firstOf(segment, key) != null;
  }

  /** Returns whether the key has a waiter that an entry at this position must go behind. */
  boolean hasBefore(Segment segment, byte[] key, long position) {
    Waiter first = size == 0 ? null : queues.firstOf(segment, key);
    return first != null && first.urgency <= position;
  }

  public Stream<Waiter> all() {
    return queues.all();
  }

  /** Returns the waiter that came first, if there is any. */
  public Optional<Waiter> oldest() {
    return queues.firsts().min(Comparator.comparingLong(waiter -> waiter.serial));
  }

  /** Returns the least hold of the waiters of some steps, or only of their firings. */
  long firstHoldOf(BitSet steps, boolean onlyFirings) {
    long hold = Segment.NO_HOLD;
    for (int i = 0; size > 0 && i < segments.size(); i++) {
      Segment segment = segments.get(i);
      if (!segment.holds.isEmpty()
          && steps.get(segment.step())
          && (!onlyFirings || segment instanceof Firing)) {
        hold = Math.min(hold, segment.holds.firstKey());
      }
    }
    return hold;
  }

  /** Returns the greatest hold of the waiters of some steps, if any has one. */
  public OptionalLong lastHoldOf(BitSet steps) {
    return segments.stream()
        .filter(segment -> !segment.holds.isEmpty() && steps.get(segment.step()))
        .mapToLong(segment -> segment.holds.lastKey())
        .max();
  }

  /** Returns whether any of these steps has a waiter. */
  public boolean anyAt(BitSet steps) {
    return segments.stream().anyMatch(segment -> segment.waiting > 0 && steps.get(segment.step()));
  }

  /** Returns whether any waiter may yet reach a step. */
  public boolean anyFeeds(Route step) {
    return anyAt(step.feeders());
  }

  /**
   * Returns whether an entry must wait. A call holds back the steps that it feeds. A retry holds
   * back all, since its key's later work would have to queue behind it in any case; only its own
   * timer queue goes on with the other keys of that moment.
   */
  @SuppressWarnings("ReferenceEquality")
  boolean holds(StepTimers stepTimers, long position) {
    for (int i = 0; i < segments.size(); i++) {
      Segment segment = segments.get(i);
      long hold = segment.holds.isEmpty() ? Segment.NO_HOLD : segment.holds.firstKey();
      if (hold <= position
          && (segment.ownOrder()
              ? stepTimers.last || segment.feeds(stepTimers.context.route())
              : hold < position || segment != stepTimers.firing)) {
        return true;
      }
    }
    return false;
  }

  public void add(Waiter waiter) {
    cells.add(waiter);
    enter(waiter, false);
    added++;
    changed(
        waiter,
        () -> {
          leave(waiter, false);
          cells.setUsed(waiter, false);
        });
    if (!accepting() || stopsInput()) {
      limiter.endRun();
    }
  }

  /** Removes a waiter that is first of its key. */
  public void remove(Waiter waiter) {
    cells.remove(waiter);
    leave(waiter, true);
    changed(
        waiter,
        () -> {
          enter(waiter, true);
          cells.setUsed(waiter, true);
        });
  }

  /** Counts a failed attempt of a waiter, and sets when the next is due. */
  public void postpone(Waiter waiter, long dueMillis) {
    waiter.attempts++;
    waiter.dueMillis = dueMillis;
    waiter.scheduled = false;
    cells.write(waiter);
    changed(waiter, () -> waiter.attempts--);
  }

  private void changed(Waiter waiter, Runnable reverse) {
    touched.add(waiter);
    undo.addFirst(reverse);
  }

  private void enter(Waiter waiter, boolean first) {
    queues.add(waiter, first);
    count(waiter, 1);
  }

  private void leave(Waiter waiter, boolean first) {
    queues.remove(waiter, first);
    count(waiter, -1);
  }

  private void count(Waiter waiter, int change) {
    size += change;
    bytes += (long) change * (BYTES_PER_RECORD + waiter.bytes);
    waiter.segment.waiting += change;
    stoppingInput += waiter.segment.stopsInput(waiter) ? change : 0;
    retrying += waiter.segment.ownOrder() ? 0 : change;
    if (waiter.hold != Segment.NO_HOLD) {
      waiter.segment.holds.merge(
          waiter.hold, change, (before, more) -> before + more == 0 ? null : before + more);
    }
  }

  /** Returns whether it needs a savepoint to act on what has changed. */
  public boolean changed() {
    return !touched.isEmpty();
  }

  @Override
  public void saved() {
    for (Waiter waiter : touched) {
      if (waiter.uncommitted) {
        unsealed.add(waiter);
      }
      scheduleFirstOf(waiter);
    }
    forgetChanges();
  }

  @Override
  public void rollBack() {
    undo.forEach(Runnable::run);
    forgetChanges();
  }

  private void forgetChanges() {
    undo.clear();
    touched.clear();
    added = 0;
  }

  public void sealed(long epoch) {
    if (!unsealed.isEmpty()) {
      sealed.addLast(new Uncommitted(epoch, unsealed));
      unsealed = new ArrayList<>();
    }
  }

  public void committed(long epoch) {
    while (!sealed.isEmpty() && sealed.getFirst().epoch <= epoch) {
      for (Waiter waiter : sealed.removeFirst().waiters) {
        waiter.uncommitted = false;
        scheduleFirstOf(waiter);
      }
    }
  }

  private void scheduleFirstOf(Waiter any) {
    Waiter first = queues.firstBeside(any);
    if (first != null && !first.scheduled && !first.uncommitted) {
      first.scheduled = true;
      if (first.attempts == 0) {
        first.segment.ready(first);
      } else {
        delayed.add(first);
      }
    }
  }

  /** Begins and ends attempts, and returns how many nanoseconds it may be left alone. */
  public long tend(long nowNanos, long nowMillis, boolean mayCall) {
    while (!delayed.isEmpty() && delayed.element().dueMillis <= nowMillis) {
      Waiter due = delayed.remove();
      due.segment.ready(due);
    }
    long sleep =
        delayed.isEmpty()
            ? Long.MAX_VALUE
            : TimeUnit.MILLISECONDS.toNanos(delayed.element().dueMillis - nowMillis);
    for (int i = 0; i < segments.size(); i++) {
      sleep = Math.min(sleep, segments.get(i).tend(nowNanos, mayCall));
    }
    return sleep;
  }

  public void offer(Turn turn) {
    turns.offer(turn);
  }

  public boolean hasTurns() {
    return turns.any();
  }

  /** Returns up to so many of the next turns, perhaps none. Only at a savepoint. */
  @SuppressWarnings("ReferenceEquality")
  public List<Turn> nextTurns(int most) {
    return turns.next(most, waiter -> requireNonNull(queues.firstBeside(waiter)) != waiter);
  }

  /** Forgets so many of the next turns, which have been taken. */
  public void turnsTaken(int count) {
    turns.taken(count);
  }

  /** Lets a waiter go on through its segment, or throws what its call failed with. */
  public void take(Turn turn) {
    Waiter waiter = turn.waiter();
    waiter.segment.context.enter();
    if (turn.failure() != null) {
      CauseChain.<RuntimeException>throwAsItIs(turn.failure());
    }
    remove(waiter);
    waiter.segment.proceed(waiter, turn.result());
  }

  public void close() {
    segments.forEach(Segment::close);
  }
}
