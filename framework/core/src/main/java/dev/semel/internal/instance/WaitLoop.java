package dev.semel.internal.instance;

import dev.semel.internal.control.Wait;
import dev.semel.internal.control.Waits;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.loop.Loop;
import dev.semel.internal.loop.RetryPolicy;
import dev.semel.internal.metrics.PartitionProgress;
import dev.semel.internal.plan.Outline;
import dev.semel.internal.plan.TimeOutline;
import dev.semel.internal.worker.InstanceContext;
import dev.semel.internal.worker.Worker;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An instance's watch on what its tasks' event time waits for, for the metrics and the log. */
final class WaitLoop extends Loop {
  private static final Logger LOG = LoggerFactory.getLogger(WaitLoop.class);
  private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(2);

  /** The monitor reports an outage. */
  private final RetryPolicy retries =
      RetryPolicy.of(this, e -> LOG.debug("Cannot read what event time waits for", e));

  private final InstanceContext context;
  private final List<Worker> workers;
  private final TimeOutline outline;
  private final List<TopicPartition> partitions;
  private final WaitLogPolicy logPolicy = new WaitLogPolicy();

  WaitLoop(InstanceContext context, List<Worker> workers) {
    Outline plan = context.plan().outline();
    this.context = context;
    this.workers = workers;
    this.outline = plan.time();
    this.partitions = context.deployment().partitionsOf(plan.timedInputs());
  }

  @Override
  public long work() {
    retries.attempt(() -> report(read()));
    return INTERVAL_NANOS;
  }

  private void report(List<Wait> waits) {
    context.metrics().waitsFor(waits);
    logPolicy
        .toReport(waits, context.scheduler().nanos())
        .forEach(wait -> LOG.info("{}", wait.text()));
  }

  private List<Wait> read() {
    Set<TopicPartition> own =
        workers.stream()
            .flatMap(worker -> worker.progress().stream())
            .map(PartitionProgress::partition)
            .collect(Collectors.toSet());
    if (own.isEmpty()) {
      return List.of();
    }
    Cluster cluster = context.clients().cluster();
    Map<TopicPartition, OffsetAndMetadata> offsets = cluster.lastOffsets(partitions);
    // A task commits as soon as it starts, so a partition without an offset is not for long.
    return new Waits(outline, partitions, offsets, Map.of(), cluster.endOffsets(partitions))
        .of(own::contains);
  }
}
