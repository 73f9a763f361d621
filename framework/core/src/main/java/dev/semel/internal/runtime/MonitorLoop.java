package dev.semel.internal.runtime;

import dev.semel.internal.control.Ends;
import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.kafka.OffsetErrors;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An instance's watch on the cluster: for topics that change, and for the end of a run. */
public final class MonitorLoop extends Loop {
  private static final Logger LOG = LoggerFactory.getLogger(MonitorLoop.class);
  private static final long VERIFY_NANOS = TimeUnit.SECONDS.toNanos(5);
  private static final long END_CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long REPORT_NANOS = TimeUnit.SECONDS.toNanos(2);

  private static final int REPORTS_BEFORE_HINT = 15;

  private final Environment environment;
  private final Runnable onEndReached;
  private long lastVerifyNanos;
  private long lastReportNanos;
  private long lastReported;
  private int sameReports;

  public MonitorLoop(Environment environment, Runnable onEndReached) {
    this.environment = environment;
    this.onEndReached = onEndReached;
    this.lastVerifyNanos = environment.scheduler().nanos();
    this.lastReportNanos = lastVerifyNanos;
  }

  @Override
  long work() {
    long now = environment.scheduler().nanos();
    Ends ends = environment.ends();
    try {
      if (now - lastVerifyNanos >= VERIFY_NANOS) {
        lastVerifyNanos = now;
        environment.deployment().verify();
      }
      if (ends != null) {
        checkEnds(ends, now);
      }
    } catch (KafkaFault e) {
      if (!e.worthRetrying() || ending()) {
        throw e;
      }
      LOG.warn("{} The pipeline waits for the cluster.", e.getMessage());
    }
    return ends == null ? VERIFY_NANOS : END_CHECK_NANOS;
  }

  private void checkEnds(Ends ends, long now) {
    long remaining = ends.remaining();
    if (remaining < 0) {
      ends.noteReached();
      end();
      onEndReached.run();
    } else if (now - lastReportNanos >= REPORT_NANOS) {
      lastReportNanos = now;
      sameReports = remaining == lastReported ? sameReports + 1 : 0;
      lastReported = remaining;
      LOG.info(
          "{} offsets are left before the end.{}",
          remaining,
          sameReports == REPORTS_BEFORE_HINT ? OffsetErrors.STALLED : "");
    }
  }
}
