package dev.semel.internal.operator;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/**
 * The turns of one task's waiters. A turn is put off while a firing with a lower position has yet
 * to happen, if its segment could tell the difference.
 */
final class TurnQueue {
  private final Deque<Turn> free = new ArrayDeque<>();
  private final Map<Segment, Queue<Turn>> putOff = new LinkedHashMap<>();
  private final ToLongFunction<Segment> limit;

  /** {@code limit} gives the greatest position at which a segment's waiters may go on now. */
  TurnQueue(ToLongFunction<Segment> limit) {
    this.limit = limit;
  }

  void offer(Turn turn) {
    Segment segment = turn.waiter().segment;
    if (turn.failure() != null || segment.context.route().awaited().isEmpty()) {
      free.addLast(turn);
    } else {
      putOff
          .computeIfAbsent(
              segment,
              unused ->
                  new PriorityQueue<>(
                      Comparator.comparingLong((Turn one) -> one.waiter().urgency)
                          .thenComparingLong(one -> one.waiter().serial)))
          .add(turn);
    }
  }

  /** Lowers a waiter's urgency, which is its place here if it has a turn. */
  @SuppressWarnings("ReferenceEquality")
  void hurry(Waiter waiter, long urgency) {
    Queue<Turn> queue = waiter.scheduled ? putOff.get(waiter.segment) : null;
    Optional<Turn> own =
        queue == null
            ? Optional.empty()
            : queue.stream().filter(turn -> turn.waiter() == waiter).findAny();
    own.ifPresent(turn -> requireNonNull(queue).remove(turn));
    waiter.urgency = urgency;
    own.ifPresent(this::offer);
  }

  boolean any() {
    if (!free.isEmpty()) {
      return true;
    }
    for (Map.Entry<Segment, Queue<Turn>> own : putOff.entrySet()) {
      Turn first = own.getValue().peek();
      if (first != null && first.waiter().urgency <= limit.applyAsLong(own.getKey())) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether a turn is put off until entries at this position have fired. */
  boolean anyAfter(long position) {
    return putOff.values().stream()
        .anyMatch(queue -> !queue.isEmpty() && queue.element().waiter().urgency > position);
  }

  /**
   * Returns the next turns: one that is not repeatable, or up to so many that are. Only at a
   * savepoint. The turns of waiters that {@code overtaken} picks are dropped.
   */
  List<Turn> next(int most, Predicate<Waiter> overtaken) {
    putOff.forEach(
        (segment, queue) -> {
          long last = queue.isEmpty() ? 0 : limit.applyAsLong(segment);
          while (!queue.isEmpty() && queue.element().waiter().urgency <= last) {
            free.addLast(queue.remove());
          }
        });
    List<Turn> next = new ArrayList<>();
    for (Iterator<Turn> turns = free.iterator(); turns.hasNext() && next.size() < most; ) {
      Turn turn = turns.next();
      if (overtaken.test(turn.waiter())) {
        turn.waiter().scheduled = false;
        turns.remove();
      } else if (turn.repeatable()) {
        next.add(turn);
      } else {
        return next.isEmpty() ? List.of(turn) : next;
      }
    }
    return next;
  }

  /** Forgets so many of the next turns, which have been taken. */
  void taken(int count) {
    for (int i = 0; i < count; i++) {
      free.removeFirst();
    }
  }
}
