package dev.semel.internal.operator;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Bounds what one task's operators hold back. Once held records are let go, they all pass the later
 * steps with no cut between them. So an operator holds only as many as those steps lately got
 * through in about a second and a few megabytes, and then asks for the run or the epoch to end.
 */
public final class BufferLimiter {
  private static final int FIRST_LIMIT = 32;
  private static final double RELEASE_NANOS = (double) TimeUnit.SECONDS.toNanos(1);
  private static final double RELEASE_BYTES = 8 << 20;

  private final LongSupplier clock;
  private final LongSupplier taskBytes;
  private final SizeGuard sizes;
  private boolean endOfRunWanted;
  private boolean cutWanted;

  /** {@code taskBytes} grows with the task's outputs and with the state that it loads. */
  public BufferLimiter(LongSupplier clock, LongSupplier taskBytes, SizeGuard sizes) {
    this.sizes = sizes;
    this.clock = clock;
    this.taskBytes = taskBytes;
  }

  public boolean endOfRunWanted() {
    return endOfRunWanted;
  }

  public boolean cutWanted() {
    return cutWanted;
  }

  void endRun() {
    endOfRunWanted = true;
  }

  public void runEnded() {
    endOfRunWanted = false;
  }

  public void savepointReached() {
    endOfRunWanted = false;
    cutWanted = false;
  }

  /** One operator's limit. */
  public final class Limit {
    private final boolean untilCut;
    private int records = FIRST_LIMIT;
    private int lastHeld;

    /** {@code untilCut} says whether the operator holds records beyond the end of a run. */
    public Limit(boolean untilCut) {
      this.untilCut = untilCut;
    }

    /** Notes that the operator has taken a record, and how many it now holds. */
    public void holds(int held) {
      if (held != lastHeld) {
        lastHeld = held;
        sizes.held();
      }
      if (held >= records) {
        endOfRunWanted = true;
        cutWanted |= untilCut;
      }
    }

    /** Runs the release of {@code held} records, and learns from what it took. */
    public void release(int held, Runnable release) {
      long nanos = clock.getAsLong();
      long bytes = taskBytes.getAsLong();
      release.run();
      double load =
          Math.max(
              (clock.getAsLong() - nanos) / RELEASE_NANOS,
              (taskBytes.getAsLong() - bytes) / RELEASE_BYTES);
      double most = Math.max(records, 4.0 * held);
      records = (int) Math.max(1, load * most > held ? held / load : most);
    }
  }
}
