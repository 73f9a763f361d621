package dev.semel.internal.worker;

import dev.semel.internal.commit.Stamp;
import dev.semel.internal.kafka.ChangelogReader;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.loop.Loop;
import dev.semel.internal.loop.RetryPolicy;
import dev.semel.internal.metrics.TaskReport;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.restore.Restore;
import dev.semel.internal.restore.StoreRegistry;
import dev.semel.internal.settings.Guarantee;
import dev.semel.internal.snapshot.Download;
import dev.semel.internal.store.Store;
import dev.semel.internal.store.StoreFault;
import dev.semel.internal.task.TaskStart;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The restore thread: gets tasks ready to run, while the others go on, and takes their stores from
 * the {@link StoreRegistry} and puts them back. Other loops reach it only through {@link
 * RestoreMail}.
 *
 * <p>The order matters. First the task's earlier tenure here must be finished, since its last
 * transaction may be yet to begin. Then its offsets must be stable, which waits for any other
 * owner's. Only then is the changelog's end final, and the store is brought up to it.
 *
 * <p>A worker that has lost the task unawares may read on into a later owner's epochs. It could
 * commit nothing, but a step might throw on state that does not go with its offsets. So both are
 * asked for again, until the store needs no record.
 */
final class RestoreLoop extends Loop implements RestoreMail {
  private static final Logger LOG = LoggerFactory.getLogger(RestoreLoop.class);
  private static final Duration POLL = Duration.ofMillis(20);
  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
  private static final long LEADER_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
  private static final long REPORT_WAIT_NANOS = TimeUnit.SECONDS.toNanos(3);

  /** A tenure, from its start until it is finished. */
  private static final class Entry {
    final Tenure tenure;
    final long begunNanos;
    @Nullable Store store;

    /** Set once the offsets are stable. */
    @Nullable TaskStart start;

    /** Set while the store is catching up. */
    @Nullable Restore restore;

    /**
     * Set while a snapshot is being looked for, which is done once. It is not located meanwhile.
     */
    @Nullable Download download;

    boolean snapshotSought;

    /** The store turned out to hold state, so the task must have offsets after all. */
    boolean stateWithoutOffsets;

    /** A later version of the pipeline has run the task, so it never starts in this tenure. */
    boolean superseded;

    /** The partitions whose leaders it waits for. It is not located meanwhile. */
    List<TopicPartition> leaderless = List.of();

    boolean waitReported;

    Entry(Tenure tenure, long begunNanos) {
      this.tenure = tenure;
      this.begunNanos = begunNanos;
    }

    boolean unlocated() {
      return start == null && download == null && !superseded;
    }

    void cancelDownload() {
      if (download != null) {
        download.cancel();
      }
    }
  }

  private final WorkerContext worker;
  private final InstanceContext context;
  private final RetryPolicy retries;
  private final Plan plan;
  private final Cluster cluster;
  private final ChangelogReader reader;
  private final StartPositions startPositions;
  private final DeadWriters deadWriters;

  /** Oldest first. */
  private final Map<Tenure, Entry> entries = new LinkedHashMap<>();

  private long nextTryNanos;
  private long nextLeaderTryNanos;

  RestoreLoop(WorkerContext worker, InstanceContext context, ChangelogReader reader) {
    this.worker = worker;
    this.context = context;
    this.retries =
        RetryPolicy.of(
            this, e -> LOG.warn("{} cannot start its tasks yet. {}", worker, e.getMessage()));
    this.plan = context.plan();
    this.cluster = context.clients().cluster();
    this.reader = reader;
    this.deadWriters = new DeadWriters(context);
    this.startPositions = new StartPositions(context);
    this.nextTryNanos = context.scheduler().nanos();
    this.nextLeaderTryNanos = nextTryNanos;
  }

  @Override
  public void start(Tenure tenure) {
    context.metrics().report(tenure, TaskReport.starting(0, 0));
    post(() -> entries.put(tenure, new Entry(tenure, context.scheduler().nanos())));
  }

  @Override
  public void finish(Tenure tenure) {
    post(() -> close(Objects.requireNonNull(entries.remove(tenure))));
  }

  private void close(Entry entry) {
    context.metrics().forget(entry.tenure);
    if (entry.restore != null) {
      entry.restore.stopReading();
    }
    entry.cancelDownload();
    if (entry.store != null) {
      if (!entry.store.sound()) {
        context.forRestores().noteFailed(entry.tenure.task());
      }
      context.stores().putBack(entry.tenure.task(), entry.store);
    }
  }

  @Override
  public long work() {
    return retries.attempt(this::advanceAll, RETRY_NANOS);
  }

  private long advanceAll() {
    entries.values().forEach(this::installIfDownloaded);
    boolean waiting = entries.values().stream().anyMatch(Entry::unlocated);
    if (waiting && context.scheduler().nanos() - nextTryNanos >= 0) {
      try {
        lookForLeadersIfDue();
        locate(readyToLocate());
      } finally {
        // Counted from the end, or a slow cluster would leave no turn for the restores.
        nextTryNanos = context.scheduler().nanos() + RETRY_NANOS;
      }
      return 0;
    }
    List<Restore> restores =
        entries.values().stream().map(entry -> entry.restore).filter(Objects::nonNull).toList();
    if (!restores.isEmpty()) {
      restores.forEach(restore -> restore.reportIfDue("task"));
      reader.poll(POLL).forEach(this::restore);
      return 0;
    }
    return waiting || entries.values().stream().anyMatch(entry -> entry.download != null)
        ? RETRY_NANOS
        : UNTIL_MAIL;
  }

  private void installIfDownloaded(Entry entry) {
    Download download = entry.download;
    if (download != null && download.done()) {
      entry.download = null;
      download.installIn(Objects.requireNonNull(entry.store));
    }
  }

  /**
   * Returns the entries that follow no unfinished tenure, and have their store if they need one.
   */
  private List<Entry> readyToLocate() {
    Set<TaskId> seen = new HashSet<>();
    List<Entry> ready = new ArrayList<>();
    for (Entry entry : entries.values()) {
      TaskId task = entry.tenure.task();
      if (seen.add(task) && entry.unlocated() && entry.leaderless.isEmpty()) {
        boolean stateful = plan.stage(task.stage()).stateful();
        if (stateful && entry.store == null) {
          entry.store = context.stores().take(task);
        }
        if (!stateful || entry.store != null) {
          ready.add(entry);
        }
      }
    }
    return ready;
  }

  /** Finds where the tasks start, for those whose offsets are stable. */
  private void locate(List<Entry> ready) {
    if (ready.isEmpty()) {
      return;
    }
    Map<TopicPartition, Optional<OffsetAndMetadata>> stable =
        cluster.stableOffsets(inputsOf(ready));
    List<Entry> settled = new ArrayList<>();
    for (Entry entry : ready) {
      List<TopicPartition> inputs = plan.inputsOf(entry.tenure.task());
      if (stable.keySet().containsAll(inputs)) {
        if (entry.stateWithoutOffsets) {
          startPositions.checkNotLost(inputs.get(0));
        }
        settled.add(entry);
      } else {
        reportLongWait(entry);
      }
    }
    if (settled.size() < ready.size()) {
      deadWriters.fenceIfDue();
    }
    if (settled.isEmpty()) {
      return;
    }
    context.deployment().verify();
    context.deployment().checkStillCurrent();
    Map<TopicPartition, OffsetAndMetadata> committed = new HashMap<>();
    stable.forEach((input, offset) -> offset.ifPresent(found -> committed.put(input, found)));
    Map<TopicPartition, Position> positions = startPositions.of(inputsOf(settled), committed);
    List<TaskStart> starts = new ArrayList<>();
    for (Entry entry : settled) {
      List<TopicPartition> inputs = plan.inputsOf(entry.tenure.task());
      if (!positions.keySet().containsAll(inputs)) {
        awaitLeaders(entry, inputs.stream().filter(one -> !positions.containsKey(one)).toList());
        continue;
      }
      TaskStart start =
          new TaskStart(
              entry.tenure, only(inputs, positions), only(inputs, committed), 0, entry.store);
      if (ranWithMoreState(start)) {
        leaveToLaterVersion(entry);
      } else {
        starts.add(start);
      }
    }
    starts = startPositions.withReceipts(starts);
    long askedMillis = context.scheduler().millis();
    Map<TopicPartition, Long> changelogEnds =
        cluster.knownEndOffsets(
            settled.stream()
                .filter(entry -> entry.store != null)
                .map(entry -> context.deployment().changelogOf(entry.tenure.task()))
                .toList());
    for (TaskStart start : starts) {
      Entry entry = Objects.requireNonNull(entries.get(start.tenure()));
      TaskId task = entry.tenure.task();
      Store store = entry.store;
      if (store != null && !changelogEnds.containsKey(context.deployment().changelogOf(task))) {
        awaitLeaders(entry, List.of(context.deployment().changelogOf(task)));
        continue;
      }
      entry.start = start;
      if (store != null) {
        long end =
            Objects.requireNonNull(changelogEnds.get(context.deployment().changelogOf(task)));
        Restore restore =
            new Restore(
                task, store, new Restore.End(end, askedMillis), reader, context.forRestores());
        restore.checkNotTruncated(start.reachOf(context.deployment().changelog(task.stage()).id()));
        restore.wipeIfUntrusted();
        entry.download = entry.snapshotSought ? null : restore.seekSnapshot();
        entry.snapshotSought = true;
        if (entry.download != null) {
          context
              .metrics()
              .report(entry.tenure, TaskReport.downloading(restore.report().restoredOffset(), end));
          entry.start = null;
          continue;
        }
        if (!restore.level()) {
          restore.startReading();
        }
        entry.restore = restore;
      }
      advance(entry, null);
    }
  }

  private void awaitLeaders(Entry entry, List<TopicPartition> partitions) {
    entry.leaderless = partitions;
    LOG.warn("The task {} waits for a leader of {}.", entry.tenure.task(), partitions);
  }

  /** This takes one question, where locating those tasks again would take many. */
  private void lookForLeadersIfDue() {
    List<TopicPartition> missing =
        entries.values().stream().flatMap(entry -> entry.leaderless.stream()).distinct().toList();
    if (missing.isEmpty() || context.scheduler().nanos() - nextLeaderTryNanos < 0) {
      return;
    }
    Set<TopicPartition> back = cluster.knownEndOffsets(missing).keySet();
    nextLeaderTryNanos = context.scheduler().nanos() + LEADER_RETRY_NANOS;
    entries.values().stream()
        .filter(entry -> back.containsAll(entry.leaderless))
        .forEach(entry -> entry.leaderless = List.of());
  }

  /** In a rolling restart, a state that this version lacks would miss the records that it took. */
  private boolean ranWithMoreState(TaskStart start) {
    int newest = (int) start.greatest(Stamp::newestState);
    return newest > 0
        && !context.deployment().stateIds().containsValue(newest)
        && context.deployment().registry().hasState(newest);
  }

  /** The instance stays ready, or whoever rolls the others would wait for it. */
  private void leaveToLaterVersion(Entry entry) {
    entry.superseded = true;
    context.metrics().forget(entry.tenure);
    LOG.warn(
        "{} leaves the task {} to a later version of the pipeline, which has run it with a state that this one lacks. It waits until this instance is replaced.",
        worker,
        entry.tenure.task());
  }

  private void reportLongWait(Entry entry) {
    if (!entry.waitReported
        && context.scheduler().nanos() - entry.begunNanos >= REPORT_WAIT_NANOS) {
      entry.waitReported = true;
      LOG.info(
          "The task {} waits for its previous owner's transaction to end or time out.",
          entry.tenure.task());
    }
  }

  private void restore(InputBatch batch) {
    for (Entry entry : entries.values()) {
      if (entry.restore != null && entry.restore.partition().equals(batch.partition())) {
        advance(entry, batch);
      }
    }
  }

  private void advance(Entry entry, @Nullable InputBatch batch) {
    Restore restore = entry.restore;
    try {
      if (restore != null && batch != null) {
        restore.accept(batch);
        restore.checkFeasible();
        context.metrics().restored.add(batch.size());
        context.metrics().report(entry.tenure, restore.report());
      }
      runIfLevel(entry);
    } catch (StoreFault e) {
      worker.onStoreFault(entry.tenure, e);
      entry.restore = null;
      reader.stop(context.deployment().changelogOf(entry.tenure.task()));
    }
  }

  private void runIfLevel(Entry entry) {
    TaskStart start = Objects.requireNonNull(entry.start);
    Restore restore = entry.restore;
    if (restore != null) {
      if (!restore.level()) {
        return;
      }
      restore.stopReading();
      restore.markLevel();
      restore.reportDone();
      context.stores().setWarm(entry.tenure.task(), true);
      entry.restore = null;
      if (restore.changedStore()) {
        entry.start = null;
        nextTryNanos = context.scheduler().nanos();
        return;
      }
      // The control topic hears of a first commit only after it, so it may have missed this one.
      // A stage that has just moved behind a shuffle does have state and no offsets.
      if (start.committed().isEmpty()
          && !plan.stage(entry.tenure.task().stage()).sources().isEmpty()
          && context.settings().guarantee() == Guarantee.EXACTLY_ONCE
          && restore.hasState()) {
        entry.start = null;
        entry.stateWithoutOffsets = true;
        return;
      }
    }

    worker.poller().started(start);
  }

  private List<TopicPartition> inputsOf(List<Entry> some) {
    return some.stream().flatMap(entry -> plan.inputsOf(entry.tenure.task()).stream()).toList();
  }

  private static <V> Map<TopicPartition, V> only(
      List<TopicPartition> keys, Map<TopicPartition, V> map) {
    Map<TopicPartition, V> some = new LinkedHashMap<>();
    keys.stream().filter(map::containsKey).forEach(key -> some.put(key, map.get(key)));
    return some;
  }

  @Override
  public void close() {
    entries.values().forEach(Entry::cancelDownload);
    reader.close();
  }
}
