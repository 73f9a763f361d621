package dev.semel.internal.operator;

import dev.semel.internal.state.Cells;
import dev.semel.internal.state.StateSpec;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The letters of one task that wait for a call or a retry, or behind one of their key that does.
 * They are state, so the task's offsets move on past them, and so do its other keys.
 *
 * <p>Only the first of a key is ever tried, and only once it is past a savepoint. So no call is
 * made for a record that is then rolled back, and no replay makes one again.
 */
public final class WaitingRoom {
  private static final int MAX_LETTERS = 10_000;

  /** The objects of a letter, here and in the cache. */
  private static final int BYTES_PER_LETTER = 300;

  /** {@code key} is the waiter itself if it has none, since there is then no order to keep. */
  private record Lane(@Nullable Segment owner, Object key) {
    static Lane of(Segment segment, Object key) {
      return new Lane(segment.ownOrder() ? segment : null, key);
    }
  }

  private record Uncommitted(long epoch, List<Waiter> waiters) {}

  private final WaitingCells cells;
  private final Holding holding;
  private final long maxBytes;
  private final List<Segment> segments;
  private final Map<Lane, Deque<Waiter>> lanes = new HashMap<>();
  private final Queue<Waiter> delayed =
      new PriorityQueue<>(
          Comparator.comparingLong((Waiter waiter) -> waiter.dueMillis)
              .thenComparingLong(waiter -> waiter.serial));
  private final Deque<Turn> turns = new ArrayDeque<>();
  private final Deque<Uncommitted> sealed = new ArrayDeque<>();
  private List<Waiter> unsealed = new ArrayList<>();

  // Since the last savepoint.
  private final Deque<Runnable> undo = new ArrayDeque<>();
  private final List<Waiter> touched = new ArrayList<>();
  private int added;

  private int size;
  private int retrying;
  private long bytes;
  private boolean open;

  /** {@code segments} will hold all of the task's by the time of {@link #open}. */
  WaitingRoom(Cells cells, List<Segment> segments, Holding holding, long maxBytes) {
    this.cells = new WaitingCells(cells);
    this.segments = segments;
    this.holding = holding;
    this.maxBytes = maxBytes;
  }

  public static StateSpec state(String stage) {
    return StateSpec.serving(
        stage, "waiting", "list of the records that wait for a call or a retry");
  }

  /** Reads what an earlier tenure left, unless it has. Nothing else may come before. */
  public void open(Function<String, Segment> byName) {
    if (!open) {
      List<Waiter> left = cells.load(byName);
      left.forEach(waiter -> enter(waiter, false));
      left.forEach(this::scheduleFirstOf);
      open = true;
    }
  }

  public int size() {
    return size;
  }

  public boolean isEmpty() {
    return size == 0;
  }

  /** Returns whether it is at its bound, as opposed to having enough to call. */
  public boolean full() {
    return size >= MAX_LETTERS || (size > 0 && bytes >= maxBytes);
  }

  /** Returns whether the task may do work that could add to it. */
  public boolean accepting() {
    for (int i = 0; i < segments.size(); i++) {
      if (segments.get(i).saturated(added)) {
        return false;
      }
    }
    return !full();
  }

  boolean anyRetrying() {
    return retrying > 0;
  }

  public boolean has(Segment segment, byte @Nullable [] key) {
    return size > 0 && key != null && lanes.containsKey(Lane.of(segment, ByteBuffer.wrap(key)));
  }

  /** Returns the waiter that came first, if there is any. */
  public Optional<Waiter> oldest() {
    return lanes.values().stream()
        .map(Deque::getFirst)
        .min(Comparator.comparingLong(waiter -> waiter.serial));
  }

  /** Returns the earliest event time that a waiter may yet bring to a step. */
  long holdOn(int step) {
    long hold = Segment.NO_HOLD;
    for (int i = 0; size > 0 && i < segments.size(); i++) {
      Segment segment = segments.get(i);
      if (!segment.holds.isEmpty() && segment.mayFeed(step)) {
        hold = Math.min(hold, segment.holds.firstKey());
      }
    }
    return hold;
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
    if (!accepting()) {
      holding.endRun();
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
    Deque<Waiter> lane = lanes.computeIfAbsent(laneOf(waiter), unused -> new ArrayDeque<>(2));
    if (first) {
      lane.addFirst(waiter);
    } else {
      lane.addLast(waiter);
    }
    count(waiter, 1);
  }

  @SuppressWarnings("ReferenceEquality")
  private void leave(Waiter waiter, boolean first) {
    Lane name = laneOf(waiter);
    Deque<Waiter> lane = lanes.get(name);
    if (lane == null || (first ? lane.removeFirst() : lane.removeLast()) != waiter) {
      throw new IllegalStateException("A waiting record left out of its key's order.");
    }
    if (lane.isEmpty()) {
      lanes.remove(name);
    }
    count(waiter, -1);
  }

  private void count(Waiter waiter, int change) {
    size += change;
    bytes += (long) change * (BYTES_PER_LETTER + waiter.bytes);
    retrying += waiter.segment.ownOrder() ? 0 : change;
    if (waiter.hold != Segment.NO_HOLD) {
      waiter.segment.holds.merge(
          waiter.hold, change, (before, more) -> before + more == 0 ? null : before + more);
    }
  }

  private static Lane laneOf(Waiter waiter) {
    byte[] key = waiter.letter.key();
    return Lane.of(waiter.segment, key == null ? waiter : ByteBuffer.wrap(key));
  }

  /** Returns whether it needs a savepoint to act on what has changed. */
  public boolean changed() {
    return !touched.isEmpty();
  }

  public void saved() {
    for (Waiter waiter : touched) {
      if (waiter.uncommitted) {
        unsealed.add(waiter);
      }
      scheduleFirstOf(waiter);
    }
    forgetChanges();
  }

  public void discard() {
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
    Deque<Waiter> lane = lanes.get(laneOf(any));
    Waiter first = lane == null ? null : lane.getFirst();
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
    turns.addLast(turn);
  }

  public boolean hasTurns() {
    return !turns.isEmpty();
  }

  /** Returns the next turns: one that is not repeatable, or up to so many that are. */
  public List<Turn> nextTurns(int most) {
    List<Turn> next = new ArrayList<>();
    for (Turn turn : turns) {
      if (next.size() == most || !turn.repeatable()) {
        break;
      }
      next.add(turn);
    }
    return next.isEmpty() ? List.of(turns.getFirst()) : next;
  }

  /** Forgets so many of the next turns, which have been taken. */
  public void turnsTaken(int count) {
    for (int i = 0; i < count; i++) {
      turns.removeFirst();
    }
  }

  /** Lets a waiter go on through its segment, or throws what its call failed with. */
  public void take(Turn turn) {
    Waiter waiter = turn.waiter();
    waiter.segment.enter();
    if (turn.failure() != null) {
      ProcessStep.<RuntimeException>throwAsItIs(turn.failure());
    }
    remove(waiter);
    waiter.segment.proceed(waiter, turn.result());
  }

  public void close() {
    segments.forEach(Segment::close);
  }
}
