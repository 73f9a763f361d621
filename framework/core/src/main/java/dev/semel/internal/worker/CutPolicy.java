package dev.semel.internal.worker;

import dev.semel.internal.loop.Loop;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;

/**
 * When to cut an epoch that has work in it. Epochs clock themselves: short when input is sparse,
 * for latency, and long under a backlog, for throughput. Processing thread only.
 */
final class CutPolicy {
  /** Bounds the transactions that a trickle of input costs the brokers. */
  private static final long MIN_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  /** Keeps a transaction short, whatever the budget. */
  private static final long MAX_EPOCH_BYTES = 16L << 20;

  private static final int MAX_SEALED_EPOCHS = 2;

  private final long intervalNanos;
  private final long budgetBytes;

  /** The sizes of the epochs that the commit thread has, oldest first. */
  private final Deque<Long> sealed = new ArrayDeque<>();

  private long sealedBytes;
  private long lastCutNanos;

  /** {@code budgetBytes} is for the open epoch and the sealed ones together. */
  CutPolicy(long intervalNanos, long budgetBytes, long nowNanos) {
    this.intervalNanos = intervalNanos;
    this.budgetBytes = budgetBytes;
    this.lastCutNanos = nowNanos;
  }

  /** Returns the size at which the open epoch is full: its input, output and changed state. */
  long maxOpenBytes() {
    return Math.min(Math.min(MAX_EPOCH_BYTES, budgetBytes * 3 / 5), budgetBytes - sealedBytes);
  }

  /**
   * Returns how long until the cut is due: 0 for now, and {@link Loop#UNTIL_MAIL} if it waits for a
   * commit to end.
   *
   * @param drained whether all input that is known of has been processed
   */
  long nanosUntilCut(long nowNanos, long openBytes, boolean drained) {
    if (openBytes >= maxOpenBytes() && sealed.size() < MAX_SEALED_EPOCHS) {
      return 0;
    }
    if (!sealed.isEmpty()) {
      return Loop.UNTIL_MAIL; // It could only queue, so it may as well grow.
    }
    long gap = drained ? Math.min(MIN_GAP_NANOS, intervalNanos) : intervalNanos;
    return Math.max(0, lastCutNanos + gap - nowNanos);
  }

  /** Notes a cut. A sealed epoch is smaller than it was open, since its input is let go. */
  void sealed(long nowNanos, long bytes) {
    lastCutNanos = nowNanos;
    sealed.addLast(bytes);
    sealedBytes += bytes;
  }

  /** Notes that the oldest sealed epoch is over. */
  void settled() {
    sealedBytes -= sealed.removeFirst();
  }
}
