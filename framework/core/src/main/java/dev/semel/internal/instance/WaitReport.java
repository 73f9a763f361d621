package dev.semel.internal.instance;

import dev.semel.internal.metrics.PartitionProgress;
import dev.semel.internal.metrics.Wait;
import dev.semel.internal.metrics.Waits;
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

/**
 * Reports what an instance's tasks wait for in event time, to the metrics and the log. Watermark
 * thread only.
 */
final class WaitReport {
  private static final Logger LOG = LoggerFactory.getLogger(WaitReport.class);
  private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final InstanceContext context;
  private final List<Worker> workers;
  private final TimeOutline outline;
  private final List<TopicPartition> partitions;
  private final WaitLogPolicy logPolicy = new WaitLogPolicy();
  private long nextNanos;

  WaitReport(InstanceContext context, List<Worker> workers) {
    Outline plan = context.plan().outline();
    this.context = context;
    this.workers = workers;
    this.outline = plan.time();
    this.partitions = context.deployment().partitionsOf(plan.timedInputs());
    this.nextNanos = context.scheduler().nanos();
  }

  /** Takes the offsets and the ends of all inputs with event time. */
  void reportIfDue(Map<TopicPartition, OffsetAndMetadata> offsets, Map<TopicPartition, Long> ends) {
    long now = context.scheduler().nanos();
    if (now - nextNanos < 0) {
      return;
    }
    nextNanos = now + INTERVAL_NANOS;
    Set<TopicPartition> own =
        workers.stream()
            .flatMap(worker -> worker.progress().stream())
            .map(PartitionProgress::partition)
            .collect(Collectors.toSet());
    // A task commits as soon as it starts, so a partition without an offset is not for long.
    List<Wait> waits = new Waits(outline, partitions, offsets, Map.of(), ends).of(own::contains);
    context.metrics().waitsFor(waits);
    logPolicy.toReport(waits, now).forEach(wait -> LOG.info("{}", wait.text()));
  }
}
