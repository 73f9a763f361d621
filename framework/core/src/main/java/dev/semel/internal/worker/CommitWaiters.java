package dev.semel.internal.worker;

import dev.semel.SemelException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Callers that wait until all epochs up to some number have committed. Processing thread only. */
final class CommitWaiters {
  private record Waiter(long epoch, CompletableFuture<Boolean> done) {}

  private final List<Waiter> waiters = new ArrayList<>();
  private long settledEpoch;

  /** Work was dropped, and no caller has been told. */
  private boolean dropped;

  void await(long epoch, CompletableFuture<Boolean> done) {
    waiters.add(new Waiter(epoch, done));
    answer();
  }

  void settled(long epoch, boolean whole) {
    settledEpoch = epoch;
    dropped |= !whole;
    answer();
  }

  void noteDropped() {
    dropped = true;
    answer();
  }

  void forgetDropped() {
    dropped = false;
  }

  private void answer() {
    for (Waiter waiter : waiters) {
      if (dropped) {
        waiter.done.completeExceptionally(
            new SemelException(
                "Some work since the last call was not committed, because its task was lost or"
                    + " rewound. The task's owner does it again from the committed offsets."));
      } else if (waiter.epoch <= settledEpoch) {
        waiter.done.complete(true);
      }
    }
    dropped &= waiters.isEmpty();
    waiters.removeIf(waiter -> waiter.done.isDone());
  }
}
