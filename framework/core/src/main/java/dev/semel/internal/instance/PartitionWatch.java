package dev.semel.internal.instance;

import static dev.semel.internal.time.SourceWatermarks.UNKNOWN_END;

import dev.semel.internal.commit.Stamp;
import dev.semel.internal.control.Ends;
import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.time.SourceWatermarks;
import dev.semel.internal.watermark.Outlook;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** What the readings so far have shown of one input partition. Watermark thread only. */
final class PartitionWatch {
  private static final long OUTAGE_NANOS = TimeUnit.SECONDS.toNanos(5);
  private static final int ROUNDS_OF_LAG = 5;

  final TopicPartition partition;
  private final @Nullable Ends run;
  private final Scheduler clock;
  private final long intervalNanos;
  private final Deque<Long> recentEnds = new ArrayDeque<>();
  private @Nullable OffsetAndMetadata lastOffset;
  private SourceWatermarks.@Nullable Row last;
  private long lastAnswerNanos;
  private long unbrokenSinceMillis;
  private boolean standsStill;

  /** {@code run} is null unless this is a run to the end. */
  PartitionWatch(
      TopicPartition partition, @Nullable Ends run, Scheduler clock, long intervalNanos) {
    this.partition = partition;
    this.run = run;
    this.clock = clock;
    this.intervalNanos = intervalNanos;
    this.lastAnswerNanos = clock.nanos();
    this.unbrokenSinceMillis = clock.pipelineMillis();
  }

  /** Takes a reading. A partition without a leader has no {@code highWatermark}. */
  SourceWatermarks.Row rowOf(
      @Nullable OffsetAndMetadata offset, @Nullable Long highWatermark, long askedMillis) {
    if (clock.nanos() - lastAnswerNanos > intervalNanos + OUTAGE_NANOS) {
      unbrokenSinceMillis = clock.pipelineMillis();
    }
    long committed = offset == null ? 0 : offset.offset();
    long end = UNKNOWN_END;
    boolean backlogged = false;
    if (highWatermark != null) {
      lastAnswerNanos = clock.nanos();
      recentEnds.addLast(highWatermark);
      long earlierEnd =
          recentEnds.size() > ROUNDS_OF_LAG ? recentEnds.removeFirst() : recentEnds.getFirst();
      end = run == null ? highWatermark : Math.min(highWatermark, run.of(partition));
      backlogged = committed < (run == null ? earlierEnd : run.of(partition));
    }
    SourceWatermarks.Row before = last;
    boolean unread = highWatermark != null && committed < end;
    boolean heard = unread || (before != null && committed != before.committed());
    SourceWatermarks.Row same = Objects.equals(offset, lastOffset) ? before : null;
    standsStill = same != null && !unread;
    lastOffset = offset;
    last =
        new SourceWatermarks.Row(
            same != null ? same.time() : Stamp.timeOf(offset),
            same != null
                ? same.outlook()
                : Outlook.decode(offset == null ? null : offset.metadata()),
            committed,
            same != null ? same.finished() : Stamp.finished(offset),
            end,
            backlogged,
            heard ? askedMillis : before == null ? TimeStatus.NO_TIME : before.heardMillis(),
            unbrokenSinceMillis);
    return last;
  }

  /** Returns whether the last reading found no new commit, and no record to read. */
  boolean standsStill() {
    return standsStill;
  }
}
