package dev.semel.internal.worker;

import dev.semel.internal.commit.Pace;
import dev.semel.internal.loop.Loop;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * When to cut an epoch that has work in it. Epochs clock themselves: short when input is sparse,
 * for latency, and long under a backlog, for throughput. Processing thread only.
 */
final class CutPolicy {
  private static final int MAX_SEALED_EPOCHS = 2;

  private final long minIntervalNanos;
  private final long intervalNanos;
  private final long budgetBytes;

  /** The sizes of the epochs that the commit thread has, oldest first. */
  private final Deque<Long> sealed = new ArrayDeque<>();

  private long sealedBytes;
  private long lastCutNanos;

  /** What the speed of commits allows now, and the most that it has allowed the open epoch. */
  private long pacedBytes = Pace.FIRST_BYTES;

  private long mostPacedBytes = pacedBytes;

  /** {@code budgetBytes} is for the open epoch and the sealed ones together. */
  CutPolicy(long minIntervalNanos, long intervalNanos, long budgetBytes, long nowNanos) {
    this.minIntervalNanos = minIntervalNanos;
    this.intervalNanos = Math.max(minIntervalNanos, intervalNanos);
    this.budgetBytes = budgetBytes;
    this.lastCutNanos = nowNanos;
  }

  /** Returns the size at which the open epoch is full: its input, output and changed state. */
  long maxOpenBytes() {
    return Math.min(Math.min(pacedBytes, budgetBytes * 3 / 5), budgetBytes - sealedBytes);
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
    long gap = drained ? minIntervalNanos : intervalNanos;
    return Math.max(0, lastCutNanos + gap - nowNanos);
  }

  /** Notes a cut. A sealed epoch is smaller than it was open, since its input is let go. */
  Pace.Size sealed(long nowNanos, long openBytes, long bytes) {
    Pace.Size size = new Pace.Size(openBytes, mostPacedBytes);
    mostPacedBytes = pacedBytes;
    lastCutNanos = nowNanos;
    sealed.addLast(bytes);
    sealedBytes += bytes;
    return size;
  }

  /** Notes that the oldest sealed epoch is over, and the limit that the {@link Pace} now has. */
  void settled(long maxEpochBytes) {
    sealedBytes -= sealed.removeFirst();
    pacedBytes = maxEpochBytes;
    mostPacedBytes = Math.max(mostPacedBytes, pacedBytes);
  }
}
