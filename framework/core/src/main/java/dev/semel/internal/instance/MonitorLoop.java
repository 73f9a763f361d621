package dev.semel.internal.instance;

import dev.semel.internal.control.Ends;
import dev.semel.internal.control.RedrivePurge;
import dev.semel.internal.control.ShuffleLag;
import dev.semel.internal.kafka.OffsetErrors;
import dev.semel.internal.loop.Loop;
import dev.semel.internal.loop.RetryPolicy;
import dev.semel.internal.metrics.PartitionProgress;
import dev.semel.internal.worker.InstanceContext;
import dev.semel.internal.worker.Worker;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An instance's watch on the cluster: for topics that change, for shuffle records and redrives that
 * are done with, and for the end of a run.
 */
final class MonitorLoop extends Loop {
  private static final Logger LOG = LoggerFactory.getLogger(MonitorLoop.class);
  private static final long VERIFY_NANOS = TimeUnit.SECONDS.toNanos(5);
  private static final long REDRIVES_NANOS = TimeUnit.MINUTES.toNanos(10);
  private static final long END_CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long DATABASES_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
  private static final long REPORT_NANOS = TimeUnit.SECONDS.toNanos(2);

  private static final int REPORTS_BEFORE_HINT = 15;

  private final RetryPolicy retries =
      RetryPolicy.of(this, e -> LOG.warn("{} The pipeline waits for the cluster.", e.getMessage()));

  private final InstanceContext context;
  private final List<Worker> workers;
  private final Runnable onEndReached;
  private final @Nullable RedrivePurge redrives;
  private long nextRedrivesNanos;
  private CompletableFuture<Boolean> allRows = CompletableFuture.completedFuture(false);
  private long nextDatabasesNanos;
  private long lastVerifyNanos;
  private long lastReportNanos;
  private long lastReported;
  private int sameReports;

  MonitorLoop(InstanceContext context, List<Worker> workers, Runnable onEndReached) {
    this.workers = workers;
    this.context = context;
    this.onEndReached = onEndReached;
    this.lastVerifyNanos = context.scheduler().nanos();
    this.lastReportNanos = lastVerifyNanos;
    this.nextRedrivesNanos = lastVerifyNanos;
    this.nextDatabasesNanos = lastVerifyNanos;
    this.redrives =
        context.plan().policies().anyDeadLetters()
            ? new RedrivePurge(context.plan(), context.deployment(), context.clients())
            : null;
  }

  @Override
  public long work() {
    retries.attempt(this::look);
    return context.ends() == null ? VERIFY_NANOS : END_CHECK_NANOS;
  }

  private void look() {
    long now = context.scheduler().nanos();
    Ends ends = context.ends();

    if (now - lastVerifyNanos >= VERIFY_NANOS) {
      lastVerifyNanos = now;
      context.deployment().verify();
      context.deployment().outputs().rereadSome();
      Set<TopicPartition> own =
          workers.stream()
              .flatMap(worker -> worker.progress().stream())
              .map(PartitionProgress::partition)
              .collect(Collectors.toSet());
      context.deployment().shuffles().purge(own::contains, context.scheduler().millis());
      correctLag(own);
      if (now - nextRedrivesNanos >= 0) {
        nextRedrivesNanos = now + REDRIVES_NANOS;
        purgeRedrives();
      }
    }
    if (ends != null) {
      checkEnds(ends, now);
    }
  }

  /** The owner of a shuffle's first partition does it, and the other readers learn of it. */
  private void correctLag(Set<TopicPartition> own) {
    if (own.stream().anyMatch(input -> context.plan().isShuffle(input.topic()))) {
      context.deployment().refresh();
    }
    List<String> shuffles =
        own.stream()
            .filter(input -> input.partition() == 0 && context.plan().isShuffle(input.topic()))
            .map(TopicPartition::topic)
            .sorted()
            .toList();
    if (!shuffles.isEmpty()) {
      ShuffleLag lag = ShuffleLag.read(context.plan(), context.deployment());
      shuffles.forEach(
          topic -> lag.correct(topic, context.deployment().shuffles().of(topic).partitions()));
    }
  }

  private void purgeRedrives() {
    if (redrives != null) {
      redrives.purge(context.scheduler().millis());
    }
  }

  /** The answer may come in a later step. After a no, it waits a while before it asks again. */
  private boolean databasesHaveAllRows(long now) {
    if (!allRows.getNow(true) && now - nextDatabasesNanos >= 0) {
      nextDatabasesNanos = now + DATABASES_NANOS;
      allRows = workers.get(0).sinksHaveAllRows();
    }
    return allRows.getNow(false);
  }

  private void checkEnds(Ends ends, long now) {
    long remaining = ends.remaining();
    if (remaining < 0 && databasesHaveAllRows(now)) {
      context.deployment().shuffles().purge(partition -> true, context.scheduler().millis());
      purgeRedrives();
      ends.noteReached();
      end();
      onEndReached.run();
    } else if (remaining >= 0 && now - lastReportNanos >= REPORT_NANOS) {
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
