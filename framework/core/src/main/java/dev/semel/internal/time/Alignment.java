package dev.semel.internal.time;

import dev.semel.internal.model.TimeStatus;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Tells when one source partition is too far ahead of those that its records must wait for.
 * Processing thread only.
 *
 * <p>The lead is the input that it has taken since its event time passed the slowest one's. That is
 * what has to be buffered, and unlike a span of time it suits a backfill of any pace. Only
 * partitions with a backlog count, so the slowest of those never waits, and nor does anyone for a
 * live one that is merely behind.
 */
public final class Alignment {
  public static final long NOBODY = Long.MAX_VALUE;

  private static final int MARKS = 64;

  private record Mark(long time, long bytesBefore) {}

  private final long maxLeadBytes;
  private final Deque<Mark> marks = new ArrayDeque<>();
  private long bytes;
  private long slowest = NOBODY;

  public Alignment(long maxLeadBytes) {
    this.maxLeadBytes = maxLeadBytes;
  }

  /** Notes input, after which {@code greatestTime} is the partition's greatest event time. */
  public void took(long moreBytes, long greatestTime) {
    // A rollback can take the time back.
    while (!marks.isEmpty() && marks.getLast().time > greatestTime) {
      marks.removeLast();
    }
    if (marks.isEmpty() || bytes - marks.getLast().bytesBefore >= maxLeadBytes / MARKS) {
      marks.addLast(new Mark(greatestTime, bytes));
    }
    bytes += moreBytes;
    dropPassed();
  }

  /** Notes the greatest event time of the slowest partition that counts, or {@link #NOBODY}. */
  public void behind(long slowestTime) {
    slowest = slowestTime;
    dropPassed();
  }

  public static long greatestTime(TimeStatus time, EventTimeSpec spec) {
    return time.watermark() == TimeStatus.NO_TIME
        ? TimeStatus.NO_TIME
        : time.watermark() + spec.disorderMillis();
  }

  private void dropPassed() {
    while (!marks.isEmpty() && marks.getFirst().time <= slowest) {
      marks.removeFirst();
    }
  }

  /** The slowest never is, whatever times it has had and lost. */
  public boolean tooFarAhead(long greatestTime) {
    return greatestTime > slowest
        && !marks.isEmpty()
        && bytes - marks.getFirst().bytesBefore > maxLeadBytes;
  }
}
