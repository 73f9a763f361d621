package dev.semel.internal.instance;

import dev.semel.internal.commit.Stamp;
import dev.semel.internal.control.Ends;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.loop.Loop;
import dev.semel.internal.loop.RetryPolicy;
import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.time.SourceWatermarks;
import dev.semel.internal.worker.InstanceContext;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An instance's watch on the watermarks of all sources, which it reads from the committed offsets.
 */
final class WatermarkLoop extends Loop {
  private static final Logger LOG = LoggerFactory.getLogger(WatermarkLoop.class);
  private static final long MIN_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  /** Every instance reads every partition's offset, so a large pipeline does so less often. */
  private static final long NANOS_PER_PARTITION = TimeUnit.MILLISECONDS.toNanos(2);

  private static final long OUTAGE_NANOS = TimeUnit.SECONDS.toNanos(5);
  private static final int ROUNDS_OF_LAG = 5;

  /** The monitor reports an outage. */
  private final RetryPolicy retries =
      RetryPolicy.of(this, e -> LOG.debug("Cannot read the watermarks", e));

  private final InstanceContext context;
  private final Consumer<SourceWatermarks> listener;
  private final List<TopicPartition> partitions;
  private final long intervalNanos;
  private final Deque<Map<TopicPartition, Long>> recentEnds = new ArrayDeque<>();
  private Map<TopicPartition, SourceWatermarks.Row> lastRows = Map.of();
  private long lastAnswerNanos;
  private long unbrokenSinceMillis;

  WatermarkLoop(InstanceContext context, Consumer<SourceWatermarks> listener) {
    this.context = context;
    this.listener = listener;
    Plan plan = context.plan();
    Set<String> topics = new TreeSet<>(plan.timedSources());
    topics.addAll(plan.upstreamOfTables());
    plan.joinedTables().forEach(table -> topics.addAll(table.inputs()));
    this.partitions = context.deployment().partitionsOf(List.copyOf(topics));
    this.intervalNanos = Math.max(MIN_INTERVAL_NANOS, NANOS_PER_PARTITION * partitions.size());
    this.lastAnswerNanos = context.scheduler().nanos();
    this.unbrokenSinceMillis = context.scheduler().pipelineMillis();
  }

  @Override
  public long work() {
    retries.attempt(() -> listener.accept(read()));
    return intervalNanos;
  }

  private SourceWatermarks read() {
    Scheduler clock = context.scheduler();
    Cluster cluster = context.clients().cluster();
    long askedMillis = clock.pipelineMillis();
    long askedNanos = clock.nanos();
    boolean complete = !clock.inputComing();
    Map<TopicPartition, OffsetAndMetadata> offsets = cluster.lastOffsets(partitions);
    Map<TopicPartition, Long> ends = cluster.endOffsets(partitions);
    if (clock.nanos() - lastAnswerNanos > intervalNanos + OUTAGE_NANOS) {
      unbrokenSinceMillis = clock.pipelineMillis();
    }
    lastAnswerNanos = clock.nanos();
    recentEnds.addLast(ends);
    Map<TopicPartition, Long> earlierEnds =
        recentEnds.size() > ROUNDS_OF_LAG ? recentEnds.removeFirst() : recentEnds.getFirst();

    Ends run = context.ends();
    Map<TopicPartition, SourceWatermarks.Row> rows = new LinkedHashMap<>();
    for (TopicPartition partition : partitions) {
      OffsetAndMetadata offset = offsets.get(partition);
      long committed = offset == null ? 0 : offset.offset();
      long toRead = run != null ? run.of(partition) : earlierEnds.getOrDefault(partition, 0L);
      long end =
          Math.min(
              ends.getOrDefault(partition, 0L), run == null ? Long.MAX_VALUE : run.of(partition));
      SourceWatermarks.Row last = lastRows.get(partition);
      boolean heard = committed < end || (last != null && committed != last.committed());
      rows.put(
          partition,
          new SourceWatermarks.Row(
              Stamp.timeOf(offset),
              committed,
              Stamp.finished(offset),
              end,
              committed < toRead,
              heard ? askedMillis : last == null ? TimeStatus.NO_TIME : last.heardMillis()));
    }
    lastRows = rows;
    return new SourceWatermarks(
        rows, askedMillis, askedNanos, unbrokenSinceMillis, complete && !clock.inputComing());
  }
}
