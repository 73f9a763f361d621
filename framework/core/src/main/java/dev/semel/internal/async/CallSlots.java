package dev.semel.internal.async;

import java.util.LinkedHashSet;
import java.util.Set;

/** One worker's share of a step's calls in flight, for which its tasks take turns. */
final class CallSlots {
  final int limit;
  private final Set<CallStep> queue = new LinkedHashSet<>();
  private int inFlight;

  CallSlots(int limit) {
    this.limit = limit;
  }

  /** Notes that a task has something to call. */
  void join(CallStep step) {
    queue.add(step);
  }

  void leave(CallStep step) {
    queue.remove(step);
  }

  void callsEnded(int count) {
    inFlight -= count;
  }

  /** Begins as many calls as there is room for. */
  void dial() {
    while (inFlight < limit && !queue.isEmpty()) {
      CallStep step = queue.iterator().next();
      queue.remove(step);
      inFlight++;
      if (step.callNext()) {
        queue.add(step);
      }
    }
  }
}
