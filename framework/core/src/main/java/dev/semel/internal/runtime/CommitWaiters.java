package dev.semel.internal.runtime;

import dev.semel.SemelException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Callers that wait until all epochs up to some number have committed. Processing thread only. */
final class CommitWaiters {
  private record Waiter(long epoch, CompletableFuture<Boolean> done) {}

  private final List<Waiter> waiters = new ArrayList<>();
  private long settledEpoch;

  void await(long epoch, CompletableFuture<Boolean> done) {
    if (epoch <= settledEpoch) {
      done.complete(true);
    } else {
      waiters.add(new Waiter(epoch, done));
    }
  }

  /** Returns the number of the last epoch that is over. */
  long settledEpoch() {
    return settledEpoch;
  }

  void settled(long epoch, boolean whole) {
    settledEpoch = epoch;
    for (Waiter waiter : waiters) {
      if (!whole) {
        waiter.done.completeExceptionally(
            new SemelException(
                "Some work was not committed, because its task was lost or rewound. It will be"
                    + " done again from the committed offsets."));
      } else if (waiter.epoch <= epoch) {
        waiter.done.complete(true);
      }
    }
    waiters.removeIf(waiter -> waiter.done.isDone());
  }
}
