package dev.semel.internal.commit;

import java.time.Duration;

/**
 * How large an epoch may grow, going by the speed of recent commits. A quota or a slow link delays
 * a commit without any error, so no fixed size suits every cluster. Commit thread only.
 *
 * <p>A commit takes a fixed time, for its round trips, and a time for its bytes. The limit is what
 * recent commits would get through in a second of the latter. Smaller epochs would not shorten the
 * former, so it does not count. The speed is an average over about ten seconds, because Kafka's
 * quotas let a burst through at full speed, and charge for it afterwards.
 *
 * <p>Sizes are those of open epochs, with their input, since that is what a limit can bound.
 */
public final class Pace {
  /** An epoch at its cut: its size, and the greatest limit that it had while it was open. */
  public record Size(long bytes, long limitBytes) {
    /** Returns whether a lower limit would have cut it sooner, as no one record is most of it. */
    public boolean divisible() {
      return bytes > 2 * MIN_BYTES && bytes <= 2 * limitBytes;
    }
  }

  /** The limit before any commit. It doubles with each full epoch that commits quickly. */
  public static final long FIRST_BYTES = 1 << 20;

  private static final long MIN_BYTES = 16 << 10;
  private static final long MAX_BYTES = 16 << 20;
  private static final long LONGEST_TARGET_NANOS = Duration.ofSeconds(1).toNanos();
  private static final double MEMORY_NANOS = (double) Duration.ofSeconds(10).toNanos();

  /** Leaves room for the epochs that are cut before a slowdown shows. */
  private static final int TARGETS_IN_TIMEOUT = 20;

  private final long timeoutNanos;
  private long fixedNanos;
  private double recentBytes = FIRST_BYTES;
  private double recentNanos;
  private long lastNanos;
  private long limitBytes = FIRST_BYTES;

  /** {@code timeoutNanos} is how long a commit may take. */
  public Pace(long timeoutNanos, long nowNanos) {
    this.timeoutNanos = timeoutNanos;
    this.lastNanos = nowNanos;
    this.fixedNanos = usualTargetNanos(); // Only the least of epochs can show that it is more.
  }

  public long limitBytes() {
    return limitBytes;
  }

  /** Learns from a commit that has just ended. */
  public void committed(Size size, long tookNanos, long nowNanos) {
    if (size.limitBytes() <= MIN_BYTES && size.bytes() <= 2 * MIN_BYTES) {
      // No epoch is smaller, so this is the fixed time now, even if it once was less.
      fixedNanos = tookNanos;
      recentBytes = MIN_BYTES;
      recentNanos = 0;
    }
    fixedNanos = Math.min(fixedNanos, tookNanos);
    // Where round trips are slow, they should not be most of a commit.
    double target =
        Math.max(usualTargetNanos(), Math.min(fixedNanos, (timeoutNanos - fixedNanos) / 3));
    if (size.bytes() < limitBytes / 2 && tookNanos - fixedNanos < target) {
      return; // It tells nothing of how a full one would do.
    }
    double kept = Math.exp(-Math.max(0, nowNanos - lastNanos - fixedNanos) / MEMORY_NANOS);
    lastNanos = nowNanos;
    recentBytes = recentBytes * kept + size.bytes();
    recentNanos = recentNanos * kept + (tookNanos - fixedNanos);
    limitTo(recentBytes * target / Math.max(target, recentNanos));
  }

  /** Learns from a commit that ran out of time, and forgets the faster ones before it. */
  public void timedOut(Size size, long nowNanos) {
    lastNanos = nowNanos;
    recentBytes = size.bytes();
    recentNanos = (double) usualTargetNanos() * TARGETS_IN_TIMEOUT;
    limitTo(recentBytes / TARGETS_IN_TIMEOUT);
  }

  private long usualTargetNanos() {
    return Math.max(1, Math.min(LONGEST_TARGET_NANOS, timeoutNanos / TARGETS_IN_TIMEOUT));
  }

  private void limitTo(double bytes) {
    limitBytes = (long) Math.max(MIN_BYTES, Math.min(MAX_BYTES, bytes));
  }
}
