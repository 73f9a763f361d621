package dev.semel.internal.runtime;

import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.time.EventTimeSpec;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;

/**
 * Tells when one source partition is too far ahead of those that its records must wait for.
 * Processing thread only.
 *
 * <p>The lead is the input that it has taken since its event time passed the slowest one's. That is
 * what has to be buffered, and unlike a span of time it suits a backfill of any pace. Only
 * partitions with a backlog count, so the slowest of those never waits, and nor does anyone for a
 * live one that is merely behind.
 */
final class Alignment {
  private static final int MARKS = 64;

  private record Mark(long time, long bytesBefore) {}

  private final Predicate<TopicPartition> waitsFor;
  private final Map<String, EventTimeSpec> peers;
  private final long maxLeadBytes;
  private final Deque<Mark> marks = new ArrayDeque<>();
  private long bytes;
  private long slowest = Long.MAX_VALUE;

  Alignment(
      Predicate<TopicPartition> waitsFor, Map<String, EventTimeSpec> peers, long maxLeadBytes) {
    this.waitsFor = waitsFor;
    this.peers = peers;
    this.maxLeadBytes = maxLeadBytes;
  }

  /** Notes input, after which {@code greatestTime} is the partition's greatest event time. */
  void took(long moreBytes, long greatestTime) {
    if (marks.isEmpty() || bytes - marks.getLast().bytesBefore >= maxLeadBytes / MARKS) {
      marks.addLast(new Mark(greatestTime, bytes));
    }
    bytes += moreBytes;
    dropPassed();
  }

  void review(Board board) {
    slowest = Long.MAX_VALUE;
    board
        .rows()
        .forEach(
            (partition, row) -> {
              EventTimeSpec spec = peers.get(partition.topic());
              if (spec != null && row.backlogged() && waitsFor.test(partition)) {
                slowest = Math.min(slowest, greatestTime(row.time(), spec));
              }
            });
    dropPassed();
  }

  static long greatestTime(TimeStatus time, EventTimeSpec spec) {
    return time.watermark() == TimeStatus.NO_TIME
        ? TimeStatus.NO_TIME
        : time.watermark() + spec.disorderMillis();
  }

  private void dropPassed() {
    while (!marks.isEmpty() && marks.getFirst().time <= slowest) {
      marks.removeFirst();
    }
  }

  boolean tooFarAhead() {
    return !marks.isEmpty() && bytes - marks.getFirst().bytesBefore > maxLeadBytes;
  }
}
