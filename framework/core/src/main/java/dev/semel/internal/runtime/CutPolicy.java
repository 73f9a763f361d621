package dev.semel.internal.runtime;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * When to cut an epoch that has work in it. Epochs clock themselves: short when input is sparse,
 * for latency, and long under a backlog, for throughput.
 */
record CutPolicy(long intervalNanos, long maxBytes) {
  /** Bounds the transactions that a trickle of input costs the brokers. */
  private static final long MIN_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  static CutPolicy of(Duration commitInterval, MemoryBudget budget) {
    return new CutPolicy(commitInterval.toNanos(), budget.epochBytes());
  }

  /**
   * Returns how long until the cut is due: 0 for now, and {@link Loop#UNTIL_MAIL} if it waits for a
   * commit to end.
   *
   * @param drained whether all input that is known of has been processed
   * @param sealed how many epochs are with the commit thread
   */
  long nanosUntilCut(long sinceLastCutNanos, long bytes, boolean drained, int sealed) {
    if (bytes >= maxBytes && sealed < MemoryBudget.MAX_SEALED_EPOCHS) {
      return 0;
    }
    if (sealed > 0) {
      return Loop.UNTIL_MAIL; // It could only queue, so it may as well grow.
    }
    long due = drained ? Math.min(MIN_GAP_NANOS, intervalNanos) : intervalNanos;
    return Math.max(0, due - sinceLastCutNanos);
  }
}
