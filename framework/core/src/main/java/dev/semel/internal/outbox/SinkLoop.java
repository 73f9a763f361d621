package dev.semel.internal.outbox;

import dev.semel.SemelException;
import dev.semel.internal.kafka.ChangelogReader;
import dev.semel.internal.loop.Loop;
import dev.semel.internal.loop.RetryPolicy;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.sink.Database;
import dev.semel.internal.sink.SinkFault;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread of one sink in one worker. It has a connection, and a reader of its own for the
 * outbox. It fetches only once it has written what it holds, so an outage takes no memory.
 */
public final class SinkLoop extends Loop {
  private static final Logger LOG = LoggerFactory.getLogger(SinkLoop.class);
  private static final Duration POLL = Duration.ofMillis(50);
  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  /** Each report may cost a transaction in Kafka, and serves only to show the lag. */
  private static final long REPORT_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  /** Hears how far the database has come, so that the group's offset can follow it. */
  @FunctionalInterface
  public interface Follower {
    /**
     * {@code packedRows} counts the rows since the last call that have a further one at their
     * offset. {@code excessRejects} is how many rejects there have been beyond their share.
     */
    void reached(Tenure tenure, Position position, long packedRows, double excessRejects);
  }

  /** A task, and what the reader and the follower know of it. */
  private static final class Entry {
    final OutboxTask task;
    @Nullable Backlog reading;
    Position reported;
    long reportedRows;

    Entry(OutboxTask task) {
      this.task = task;
      this.reported = task.position();
    }
  }

  private final RetryPolicy retries =
      RetryPolicy.of(this, e -> LOG.warn("{} A sink waits for the cluster.", e.getMessage()));
  private final SinkContext context;
  private final Database database;
  private final ChangelogReader reader;
  private final Follower follower;
  private final SinkReport report;

  /** In the order of their turns. */
  private final Deque<Entry> entries = new ArrayDeque<>();

  private long nextReportNanos;
  private boolean stopping;

  /** Where it ends, once the worker has made its last commit. */
  private @Nullable Map<TopicPartition, Long> ends;

  public SinkLoop(
      SinkContext context, Database database, ChangelogReader reader, Follower follower) {
    this.context = context;
    this.database = database;
    this.reader = reader;
    this.follower = follower;
    this.report = new SinkReport(context, this::ending);
    this.nextReportNanos = context.clock().nanos();
  }

  public void start(Tenure tenure, Position committed, double excessRejects) {
    post(
        () -> {
          removeIf(entry -> entry.task.tenure.task().equals(tenure.task()));
          entries.addLast(
              new Entry(
                  new OutboxTask(
                      tenure,
                      committed,
                      new Refusals(context, excessRejects),
                      context,
                      database,
                      report)));
        });
  }

  public void release(Tenure tenure) {
    post(() -> removeIf(entry -> !stopping && entry.task.tenure.equals(tenure)));
  }

  /** Has it keep its tasks as the worker stops, for {@link #finish}. The fence makes that safe. */
  public void prepareToStop() {
    post(() -> stopping = true);
  }

  /** Has it write what its partitions hold now, and then end. It gives up a task that fails. */
  public void finish() {
    post(
        () ->
            ends =
                retries.attempt(
                    () ->
                        context
                            .clients()
                            .cluster()
                            .knownEndOffsets(
                                entries.stream().map(entry -> entry.task.partition).toList()),
                    Map.of()));
  }

  /**
   * Asks the database itself whether it has all rows of all partitions. The group's offsets would
   * not show that it has been restored since.
   */
  public CompletableFuture<Boolean> hasAllRows() {
    CompletableFuture<Boolean> answer = new CompletableFuture<>();
    post(() -> answer.complete(retries.attempt(this::atAllEnds, false)));
    return answer;
  }

  private boolean atAllEnds() {
    List<TopicPartition> partitions =
        context.deployment().partitionsOf(List.of(context.outbox().topic()));
    try {
      return context.clients().cluster().endOffsets(partitions).entrySet().stream()
          .allMatch(
              end ->
                  Position.at(end.getValue())
                      .equals(database.position(context.idOf(end.getKey().partition()))));
    } catch (SinkFault fault) {
      return false; // The sink's tasks report it.
    }
  }

  /** Ends the loop, and the call to the database that it may be in. Any thread. */
  public void abort() {
    end();
    database.abort();
  }

  @Override
  public long work() {
    long now = context.clock().nanos();
    Map<TopicPartition, Long> last = ends;
    if (last != null) {
      removeIf(
          entry ->
              entry.task.nanosOfWait(now) > 0
                  || entry.task.position().offset() >= last.getOrDefault(entry.task.partition, 0L));
      if (entries.isEmpty()) {
        end();
        return 0;
      }
    }
    if (now - nextReportNanos >= 0) {
      nextReportNanos = now + REPORT_NANOS;
      reportPositions();
    }
    return retries.attempt(() -> writeOrFetch(now), RETRY_NANOS);
  }

  private long writeOrFetch(long nowNanos) {
    for (Entry entry : entries) {
      if (entry.task.hasWork(nowNanos)) {
        entries.remove(entry);
        entries.addLast(entry);
        attend(entry.task);
        return 0;
      }
    }
    entries.forEach(this::steerReader);
    if (entries.stream().allMatch(entry -> entry.reading == null)) {
      return entries.stream()
          .mapToLong(entry -> Math.min(REPORT_NANOS, entry.task.nanosOfWait(nowNanos)))
          .min()
          .orElse(UNTIL_MAIL);
    }
    for (InputBatch batch : poll()) {
      for (Entry entry : entries) {
        if (entry.reading != null && entry.task.partition.equals(batch.partition())) {
          entry.reading.add(batch);
        }
      }
    }
    return 0;
  }

  private void attend(OutboxTask task) {
    try {
      task.work();
    } catch (SemelException e) {
      reportPositions();
      report.stopped(task.partition, e);
      throw e;
    }
  }

  /** A task that waits to try a row again is not fetched for. */
  private void steerReader(Entry entry) {
    Backlog backlog = entry.task.backlog();
    Backlog wanted = backlog != null && backlog.isEmpty() ? backlog : null;
    if (wanted == null) {
      reader.stop(entry.task.partition);
    } else if (!wanted.equals(entry.reading)) {
      reader.start(entry.task.partition, wanted.fetchedOffset());
    }
    entry.reading = wanted;
  }

  private List<InputBatch> poll() {
    try {
      return reader.poll(POLL);
    } catch (SemelException gone) {
      // Another writer may have gone on, and the log been purged. If not, the task names the gap.
      entries.forEach(entry -> entry.task.doubt());
      return List.of();
    }
  }

  private void reportPositions() {
    for (Entry entry : entries) {
      OutboxTask task = entry.task;
      if (!task.position().equals(entry.reported)) {
        follower.reached(
            task.tenure,
            task.position(),
            task.packedRows() - entry.reportedRows,
            task.refusals.excess());
        entry.reported = task.position();
        entry.reportedRows = task.packedRows();
      }
    }
  }

  private void removeIf(Predicate<Entry> test) {
    for (Entry entry : entries.stream().filter(test).toList()) {
      entries.remove(entry);
      reader.stop(entry.task.partition);
      report.released(entry.task.tenure);
    }
  }

  @Override
  public void close() {
    report.logRejects();
    database.close();
    reader.close();
  }
}
