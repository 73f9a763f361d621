package dev.semel.internal.runtime;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.model.Tenure;
import dev.semel.internal.operator.WaitingRoom;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.plan.Step;
import dev.semel.internal.state.StateCache;
import dev.semel.internal.store.Store;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes one task's counts and condition on to its instance's {@link Vitals}. */
final class TaskVitals {
  private static final Logger LOG = LoggerFactory.getLogger(TaskVitals.class);
  private static final long FULL_REPORT_NANOS = TimeUnit.SECONDS.toNanos(5);

  /** By step id, the records that have reached the step since the last cut. */
  final long[] entered;

  private final Vitals vitals;
  private final Tenure tenure;
  private final Map<String, Integer> entries = new HashMap<>();
  private long nextFullReportNanos;

  TaskVitals(Environment environment, Tenure tenure, Stage stage) {
    this.vitals = environment.vitals();
    this.tenure = tenure;
    this.entered = new long[vitals.stepRecords.length()];
    this.nextFullReportNanos = environment.scheduler().nanos() + FULL_REPORT_NANOS;
    for (Step step : stage.steps()) {
      if (step.work() instanceof Step.Entry entry) {
        entries.put(entry.topic().name(), step.id());
      }
    }
  }

  void took(Run run, boolean fromSource) {
    int records = run.toExclusive() - run.from();
    entered[requireNonNull(entries.get(run.batch().partition().topic()))] += records;
    vitals.recordsIn.add(fromSource ? records : 0);
  }

  void sealed(@Nullable StateCache cache) {
    for (int step = 0; step < entered.length; step++) {
      if (entered[step] > 0) {
        vitals.stepRecords.addAndGet(step, entered[step]);
        entered[step] = 0;
      }
    }
    if (cache != null) {
      cache.count(vitals.cacheHits, vitals.cacheMisses);
    }
  }

  void report(@Nullable Store store, TaskTime time, @Nullable WaitingRoom room) {
    String hold =
        room != null && !room.isEmpty()
            ? (room.full() ? "takes no input, and " : "") + room.oldest().orElseThrow()
            : time.tooFarAhead().isEmpty()
                ? ""
                : "pauses "
                    + time.tooFarAhead()
                    + " until slower partitions catch up in event time";
    vitals.report(
        tenure,
        new TaskReport(
            true, 0, 0, store, time.clock.watermark(), room == null ? 0 : room.size(), hold));
  }

  /**
   * Logs a room that stays full, and returns how many nanoseconds may pass before the next look.
   */
  long watch(WaitingRoom room, long nowNanos) {
    if (!room.full()) {
      nextFullReportNanos = nowNanos + FULL_REPORT_NANOS;
      return Loop.UNTIL_MAIL;
    }
    if (nowNanos - nextFullReportNanos >= 0) {
      nextFullReportNanos = nowNanos + 12 * FULL_REPORT_NANOS;
      LOG.warn(
          "The task {} takes no more input for now, since too many records wait. It {}.",
          tenure.task(),
          room.oldest().orElseThrow());
    }
    return FULL_REPORT_NANOS;
  }
}
