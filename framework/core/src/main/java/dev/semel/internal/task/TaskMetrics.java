package dev.semel.internal.task;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.loop.Loop;
import dev.semel.internal.metrics.InstanceMetrics;
import dev.semel.internal.metrics.TaskReport;
import dev.semel.internal.model.SavepointParticipant;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.operator.PendingRecords;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.plan.Step;
import dev.semel.internal.state.StateCache;
import dev.semel.internal.store.Store;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes one task's counts and condition on to its instance's {@link InstanceMetrics}. */
final class TaskMetrics implements SavepointParticipant {
  private static final Logger LOG = LoggerFactory.getLogger(TaskMetrics.class);
  private static final long FULL_REPORT_NANOS = TimeUnit.SECONDS.toNanos(5);

  /** By step id, the records that have reached the step since the last savepoint. */
  final long[] entered;

  /** The same from the last cut to that savepoint. */
  private final long[] saved;

  private final InstanceMetrics metrics;
  private final Tenure tenure;
  private final Map<String, Integer> entries = new HashMap<>();
  private long nextFullReportNanos;

  TaskMetrics(TaskEnvironment environment, Tenure tenure, Stage stage) {
    this.metrics = environment.metrics();
    this.tenure = tenure;
    this.entered = new long[metrics.stepRecords.length()];
    this.saved = new long[entered.length];
    this.nextFullReportNanos = environment.scheduler().nanos() + FULL_REPORT_NANOS;
    for (Step step : stage.steps()) {
      if (step.work() instanceof Step.Entry entry) {
        entries.put(entry.topic().name(), step.id());
      }
    }
  }

  void took(Run run, boolean fromSource) {
    int records = run.toExclusive() - run.from();
    saved[requireNonNull(entries.get(run.batch().partition().topic()))] += records;
    metrics.recordsIn.add(fromSource ? records : 0);
  }

  @Override
  public void saved() {
    for (int step = 0; step < entered.length; step++) {
      saved[step] += entered[step];
    }
    rollBack();
  }

  @Override
  public void rollBack() {
    Arrays.fill(entered, 0);
  }

  void sealed(@Nullable StateCache cache) {
    for (int step = 0; step < entered.length; step++) {
      if (saved[step] > 0) {
        metrics.stepRecords.addAndGet(step, saved[step]);
        saved[step] = 0;
      }
    }
    if (cache != null) {
      cache.count(metrics.cacheHits, metrics.cacheMisses);
    }
  }

  /** {@code ofTables} is a clause on how its tables hold it back, or empty. */
  void report(
      @Nullable Store store,
      TaskTime time,
      @Nullable PendingRecords pendingRecords,
      String ofTables) {
    String hold =
        pendingRecords != null && !pendingRecords.isEmpty()
            ? (pendingRecords.full() ? "takes no input, and " : "")
                + pendingRecords.oldest().orElseThrow()
            : time.tooFarAhead().isEmpty()
                ? ofTables
                : "pauses "
                    + time.tooFarAhead()
                    + " until slower partitions catch up in event time";
    metrics.report(
        tenure,
        new TaskReport(
            true,
            0,
            0,
            store,
            time.clock.watermark(),
            pendingRecords == null ? 0 : pendingRecords.size(),
            hold));
  }

  /**
   * Logs pending records that stay at their bound, and returns how many nanoseconds may pass before
   * the next look.
   */
  long watch(PendingRecords pendingRecords, long nowNanos) {
    if (!pendingRecords.full()) {
      nextFullReportNanos = nowNanos + FULL_REPORT_NANOS;
      return Loop.UNTIL_MAIL;
    }
    if (nowNanos - nextFullReportNanos >= 0) {
      nextFullReportNanos = nowNanos + 12 * FULL_REPORT_NANOS;
      LOG.warn(
          "The task {} takes no more input for now, since too many records wait. It {}.",
          tenure.task(),
          pendingRecords.oldest().orElseThrow());
    }
    return FULL_REPORT_NANOS;
  }
}
