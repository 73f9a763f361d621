package dev.semel.internal.outbox;

import dev.semel.SemelException;
import dev.semel.internal.control.SinkRecords;
import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.metrics.SinkMetrics;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.model.Wording;
import dev.semel.internal.sink.OutboxId;
import dev.semel.internal.sink.SinkFault;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the log, the metrics and the control topic how one thread of a sink is doing. */
final class SinkReport {
  private static final Logger LOG = LoggerFactory.getLogger(SinkReport.class);
  private static final long GAP_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final SinkContext context;
  private final SinkMetrics metrics;
  private final SinkRecords records;
  private final BooleanSupplier ending;
  private long nextFailureNanos;
  private long nextRejectNanos;
  private boolean failureLogged;
  private long unloggedRejects;
  private String lastReject = "";

  SinkReport(SinkContext context, BooleanSupplier ending) {
    this.context = context;
    this.metrics = context.metrics();
    this.records = context.records();
    this.ending = ending;
    this.nextFailureNanos = context.clock().nanos();
    this.nextRejectNanos = nextFailureNanos;
  }

  void failed(Tenure tenure, OutboxId outbox, SinkFault fault) {
    if (ending.getAsBoolean()) {
      return; // Its connection has been cut.
    }
    metrics.failing.add(tenure);
    metrics.failed(fault.code(), context.clock().millis());
    records.failed(outbox, String.valueOf(fault.getMessage()), context.clock().millis());
    if (context.clock().nanos() - nextFailureNanos >= 0) {
      nextFailureNanos = context.clock().nanos() + GAP_NANOS;
      failureLogged = true;
      LOG.warn(
          "The sink '{}' tries again, and its rows wait in the outbox. {}",
          outbox.sink(),
          fault.getMessage());
    }
  }

  void succeeded(Tenure tenure, OutboxId outbox) {
    records.succeeded(outbox);
    if (metrics.failing.remove(tenure) && failureLogged) {
      failureLogged = false;
      LOG.info("The sink '{}' goes on.", outbox.sink());
    }
    if (context.clock().nanos() - nextRejectNanos >= 0) {
      logRejects();
    }
  }

  /** {@code rejection} is null unless the one row has been set aside. */
  void written(TopicPartition partition, int rows, @Nullable SinkFault rejection) {
    context.instanceMetrics().stepRecords.addAndGet(context.outbox().receiver(), rows);
    if (rejection == null) {
      metrics.rows.add(rows);
      return;
    }
    metrics.rejects.increment();
    metrics.failed(rejection.code(), context.clock().millis());
    lastReject = String.valueOf(rejection.getMessage());
    if (unloggedRejects++ == 0) {
      records.passed(
          context.idOf(partition.partition()),
          "A row was set aside. " + lastReject,
          context.clock().millis());
    }
  }

  void logRejects() {
    if (unloggedRejects > 0) {
      LOG.warn(
          "The sink '{}' has set aside {} that the database refuses. The latest: {}",
          context.outbox().name(),
          Wording.count(unloggedRejects, "more row"),
          lastReject);
      unloggedRejects = 0;
      nextRejectNanos = context.clock().nanos() + GAP_NANOS;
    }
  }

  /** Records what stops the pipeline, if Kafka lets it. */
  void stopped(TopicPartition partition, SemelException cause) {
    try {
      records.stopped(
          context.idOf(partition.partition()),
          String.valueOf(cause.getMessage()),
          context.clock().millis());
    } catch (KafkaFault e) {
      cause.addSuppressed(e);
    }
  }

  void released(Tenure tenure) {
    metrics.failing.remove(tenure);
  }
}
