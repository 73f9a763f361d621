package dev.semel.internal.outbox;

import dev.semel.SemelException;
import dev.semel.internal.control.Deployment;
import dev.semel.internal.control.SinkRecords;
import dev.semel.internal.kafka.Clients;
import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.metrics.InstanceMetrics;
import dev.semel.internal.metrics.SinkMetrics;
import dev.semel.internal.plan.Outbox;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.sink.OutboxId;
import dev.semel.internal.sink.RowLayout;
import org.apache.kafka.common.TopicPartition;

/** What the threads of one sink may use of their instance. Thread-safe. */
public record SinkContext(
    Plan plan,
    Outbox outbox,
    Deployment deployment,
    Clients clients,
    InstanceMetrics instanceMetrics,
    Scheduler clock) {
  OutboxId idOf(int partition) {
    return new OutboxId(plan.pipeline(), outbox.name(), deployment.idOf(outbox.topic()), partition);
  }

  SinkMetrics metrics() {
    return instanceMetrics.sink(outbox.name());
  }

  SinkRecords records() {
    return deployment.registry().sinks();
  }

  RowLayout layout(int id) {
    RowLayout own = outbox.sink().layout();
    RowLayout layout = id == own.id() ? own : records().layout(outbox.name(), id);
    if (layout == null) {
      throw new SemelException(
          "The outbox %s has rows whose columns the topic %s no longer lists. Run the version of the pipeline that wrote them."
              .formatted(outbox.topic(), plan.controlTopic()));
    }
    return layout;
  }

  /** Returns the command that sets the offset of a partition, without the place. */
  String moveCommand(TopicPartition partition) {
    return "semel sink %s --to %s:%d:"
        .formatted(plan.pipeline(), partition.topic(), partition.partition());
  }
}
