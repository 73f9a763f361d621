package dev.semel.internal.instance;

import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.loop.Loop;
import dev.semel.internal.loop.RetryPolicy;
import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.metrics.InstanceMetrics;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.time.SourceWatermarks;
import dev.semel.internal.worker.InstanceContext;
import dev.semel.internal.worker.Worker;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An instance's watch on the watermarks of all tasks, which it reads from the committed offsets. It
 * passes each reading to the workers. While nothing happens, it reads less often.
 */
final class WatermarkLoop extends Loop {
  private static final Logger LOG = LoggerFactory.getLogger(WatermarkLoop.class);
  private static final long MIN_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  /** Every instance reads every partition's offset, so a large pipeline does so less often. */
  private static final long NANOS_PER_PARTITION = TimeUnit.MILLISECONDS.toNanos(2);

  private static final long REST_MILLIS = 1_000;
  private static final int SAME_READINGS_BEFORE_REST = 3;

  /** The monitor reports an outage. */
  private final RetryPolicy retries =
      RetryPolicy.of(this, e -> LOG.debug("Cannot read the watermarks", e));

  private final InstanceContext context;
  private final Scheduler clock;
  private final List<Worker> workers;
  private final WaitReport waits;
  private final List<PartitionWatch> watches;
  private final List<TopicPartition> partitions;
  private final long intervalNanos;
  private long askedMillis;
  private long askedNanos;
  private long ownEvents;
  private int sameReadings;

  WatermarkLoop(InstanceContext context, List<Worker> workers) {
    this.context = context;
    this.clock = context.scheduler();
    this.workers = workers;
    this.waits = new WaitReport(context, workers);
    Plan plan = context.plan();
    Set<String> topics = new TreeSet<>(plan.upstreamOfTables());
    plan.stages().forEach(stage -> topics.addAll(stage.timedInputs()));
    plan.joinedTables().forEach(table -> topics.addAll(table.inputs()));
    plan.awaitedTables().forEach(table -> topics.addAll(List.of(table.flow(), table.rows())));
    this.partitions = context.deployment().partitionsOf(List.copyOf(topics));
    this.intervalNanos = Math.max(MIN_INTERVAL_NANOS, NANOS_PER_PARTITION * partitions.size());
    this.watches =
        partitions.stream()
            .map(partition -> new PartitionWatch(partition, context.ends(), clock, intervalNanos))
            .toList();
    this.askedMillis = clock.pipelineMillis();
  }

  @Override
  public long work() {
    InstanceMetrics metrics = context.metrics();
    long events = metrics.commits.sum() + metrics.rebalances.sum();
    if (events != ownEvents || clock.inputComing()) {
      ownEvents = events;
      sameReadings = 0;
    }
    if (!resting()) {
      retries.attempt(this::read);
    }
    return intervalNanos;
  }

  /** A rest ends with the second of the clock, so that all instances see the clock move alike. */
  private boolean resting() {
    return sameReadings >= SAME_READINGS_BEFORE_REST
        && clock.nanos() - askedNanos < TimeUnit.MILLISECONDS.toNanos(REST_MILLIS)
        && clock.pipelineMillis() / REST_MILLIS == askedMillis / REST_MILLIS;
  }

  private void read() {
    Cluster cluster = context.clients().cluster();
    long millis = clock.pipelineMillis();
    askedNanos = clock.nanos();
    boolean complete = !clock.inputComing();
    Map<TopicPartition, OffsetAndMetadata> offsets = cluster.lastOffsets(partitions);
    Map<TopicPartition, Long> ends = cluster.knownEndOffsets(partitions);
    Map<TopicPartition, SourceWatermarks.Row> rows = new LinkedHashMap<>();
    boolean same = true;
    for (PartitionWatch watch : watches) {
      TopicPartition at = watch.partition;
      rows.put(at, watch.rowOf(offsets.get(at), ends.get(at), millis));
      same &= watch.standsStill();
    }
    sameReadings = same ? Math.min(sameReadings + 1, SAME_READINGS_BEFORE_REST) : 0;
    boolean tick =
        millis / SourceWatermarks.TICK_MILLIS != askedMillis / SourceWatermarks.TICK_MILLIS;
    askedMillis = millis;
    SourceWatermarks reading =
        new SourceWatermarks(rows, millis, askedNanos, tick, complete && !clock.inputComing());
    workers.forEach(worker -> worker.processor().review(reading));
    waits.reportIfDue(offsets, ends);
  }
}
