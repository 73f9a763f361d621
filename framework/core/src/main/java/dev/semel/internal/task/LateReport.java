package dev.semel.internal.task;

import dev.semel.internal.model.TaskId;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts and logs what one task has set aside. Processing thread only. */
final class LateReport {
  private static final Logger LOG = LoggerFactory.getLogger(LateReport.class);
  private static final long REPORT_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final TaskEnvironment environment;
  private final TaskId task;
  private final Map<String, Long> unreported = new TreeMap<>();
  private long nextReportNanos;

  LateReport(TaskEnvironment environment, TaskId task) {
    this.environment = environment;
    this.task = task;
    this.nextReportNanos = environment.scheduler().nanos();
  }

  /** Notes how many records an epoch sent to each topic. */
  void add(Map<String, Long> counts) {
    counts.forEach(
        (topic, count) -> {
          environment.metrics().setAside.add(count);
          unreported.merge(topic, count, Long::sum);
        });
    reportIfDue();
  }

  void reportIfDue() {
    if (!unreported.isEmpty() && environment.scheduler().nanos() - nextReportNanos >= 0) {
      report();
    }
  }

  void report() {
    nextReportNanos = environment.scheduler().nanos() + REPORT_NANOS;
    unreported.forEach(
        (topic, count) ->
            LOG.warn(
                "The task {} has {} more records that are late or dated in the future. They go to the topic {}.",
                task,
                count,
                topic));
    unreported.clear();
  }
}
