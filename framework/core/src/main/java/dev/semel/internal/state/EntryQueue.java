package dev.semel.internal.state;

import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * A {@link TimerQueue}'s entries in memory, earliest first. Most come in order, so it links those
 * into runs, and only the first of each run is in the heap. The benchmark is q5.
 */
final class EntryQueue {
  private final PriorityQueue<TimerQueue.Entry> heads = new PriorityQueue<>();

  /** The entry that was added last, while it is here. */
  private TimerQueue.@Nullable Entry newest;

  void add(TimerQueue.Entry entry) {
    if (newest != null && newest.compareTo(entry) < 0) {
      newest.next = entry;
    } else {
      heads.add(entry);
    }
    newest = entry;
  }

  boolean isEmpty() {
    return heads.isEmpty();
  }

  /** There must be one. */
  TimerQueue.Entry first() {
    return heads.element();
  }

  @SuppressWarnings("ReferenceEquality")
  TimerQueue.Entry removeFirst() {
    TimerQueue.Entry first = heads.remove();
    if (first.next != null) {
      heads.add(first.next);
      first.next = null;
    } else if (first == newest) {
      newest = null;
    }
    return first;
  }
}
