package dev.semel.internal.operator;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The order of a task's {@link PendingRecords}: one queue for each key that has any. */
final class KeyQueues {
  /** {@code key} is the waiter itself if it has none, since there is then no order to keep. */
  private record QueueKey(@Nullable Segment owner, Object key) {
    static QueueKey of(Segment segment, Object key) {
      return new QueueKey(segment.ownOrder() ? segment : null, key);
    }
  }

  private final Map<QueueKey, Deque<Waiter>> queues = new HashMap<>();
  private final TurnQueue turns;

  KeyQueues(TurnQueue turns) {
    this.turns = turns;
  }

  /** Returns the first waiter that a segment's record with this key would be behind. */
  @Nullable Waiter firstOf(Segment segment, byte[] key) {
    return firstIn(QueueKey.of(segment, ByteBuffer.wrap(key)));
  }

  /** Returns the first of the queue that a waiter is in, or was. */
  @Nullable Waiter firstBeside(Waiter waiter) {
    return firstIn(queueKeyOf(waiter));
  }

  private @Nullable Waiter firstIn(QueueKey key) {
    Deque<Waiter> queue = queues.get(key);
    return queue == null ? null : queue.getFirst();
  }

  Stream<Waiter> firsts() {
    return queues.values().stream().map(Deque::getFirst);
  }

  Stream<Waiter> all() {
    return queues.values().stream().flatMap(Deque::stream);
  }

  void add(Waiter waiter, boolean first) {
    Deque<Waiter> queue = queues.computeIfAbsent(queueKeyOf(waiter), unused -> new ArrayDeque<>(2));
    if (first) {
      queue.addFirst(waiter);
    } else if (waiter.segment instanceof Firing
        && !queue.isEmpty()
        && queue.getLast().hold > waiter.hold) {
      insert(queue, waiter);
    } else {
      append(queue, waiter);
    }
  }

  /**
   * A record goes ahead of what other inputs have brought at later positions. It has no order with
   * those, and to hurry them would take them past their timers.
   */
  @SuppressWarnings("ReferenceEquality")
  private void append(Deque<Waiter> queue, Waiter waiter) {
    Deque<Waiter> later = new ArrayDeque<>(0);
    while (!queue.isEmpty()
        && queue.getLast().segment != waiter.segment
        && queue.getLast().urgency > waiter.hold) {
      later.addFirst(queue.removeLast());
    }
    // A timer on the wall clock has no position, and stays before the records that came after it.
    while (!later.isEmpty() && later.getFirst().hold == Segment.NO_HOLD) {
      queue.addLast(later.removeFirst());
    }
    for (Iterator<Waiter> ahead = queue.descendingIterator(); ahead.hasNext(); ) {
      Waiter other = ahead.next();
      if (other.urgency <= waiter.hold) {
        break;
      }
      turns.hurry(other, waiter.hold);
    }
    queue.addLast(waiter);
    queue.addAll(later);
  }

  /** A firing goes ahead of the records that were read early, and come after it. */
  private static void insert(Deque<Waiter> queue, Waiter firing) {
    Deque<Waiter> ahead = new ArrayDeque<>();
    while (!queue.isEmpty() && queue.getFirst().urgency <= firing.hold) {
      ahead.addFirst(queue.removeFirst());
    }
    queue.addFirst(firing);
    ahead.forEach(queue::addFirst);
  }

  @SuppressWarnings("ReferenceEquality")
  void remove(Waiter waiter, boolean first) {
    QueueKey name = queueKeyOf(waiter);
    Deque<Waiter> queue = queues.get(name);
    if (queue == null
        || (first ? queue.removeFirst() != waiter : !queue.removeLastOccurrence(waiter))) {
      throw new IllegalStateException("A waiting record left out of its key's order.");
    }
    if (queue.isEmpty()) {
      queues.remove(name);
    }
  }

  private static QueueKey queueKeyOf(Waiter waiter) {
    byte[] key = waiter.pendingRecord.key();
    return QueueKey.of(waiter.segment, key == null ? waiter : ByteBuffer.wrap(key));
  }
}
