package dev.semel.internal.task;

import dev.semel.internal.commit.Part;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.loop.Loop;
import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.metrics.PartitionProgress;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.operator.AsyncContext;
import dev.semel.internal.operator.BufferLimiter;
import dev.semel.internal.operator.LateRecords;
import dev.semel.internal.operator.PendingRecords;
import dev.semel.internal.operator.Source;
import dev.semel.internal.operator.TaskContext;
import dev.semel.internal.operator.TimerService;
import dev.semel.internal.operator.Turn;
import dev.semel.internal.plan.Chain;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.settings.Guarantee;
import dev.semel.internal.shuffle.WatermarkEmitter;
import dev.semel.internal.state.StateCache;
import dev.semel.internal.state.TaskState;
import dev.semel.internal.state.TimerQueue;
import dev.semel.internal.store.Checkpoint;
import dev.semel.internal.store.Store;
import dev.semel.internal.time.SourceWatermarks;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One task during one tenure: its positions, and its open epoch. Processing thread only. */
public final class Task {
  private static final long BEYOND_ANY_BUDGET = 1L << 40;

  /** The wall clock may be set, so a task does not sleep all the way to its next timer. */
  private static final long LONGEST_TIMER_SLEEP_MILLIS = 250;

  private static final int MAX_TURNS = 512;

  private final Tenure tenure;
  private final BufferLimiter limiter;
  private final @Nullable StateCache cache;
  private final @Nullable Store store;
  private final OpenEpoch open;
  private final TaskSink sink;
  private final TaskTime time;
  private final TimerService timers;
  private final @Nullable PendingRecords pendingRecords;
  private final FailureHandler failures;
  private final DeadLetterWriter deadLetters;
  private final RedriveCursor redrives;
  private final ProcessingProbe probe;
  private final TaskMetrics metrics;
  private final DroppedStates droppedStates;
  private final List<String> sources;
  private final WatermarkEmitter emitter;
  private final Chain chain;
  private final LateRecords late;
  private final LateReport lateReport;
  private final TaskStatusFields statusFields;
  private final List<String> upstreamOfTables;
  private final Scheduler scheduler;
  private final boolean looksUp;
  private final boolean changesCommitWithOffsets;

  /** As of the last savepoint. */
  private final Map<TopicPartition, Position> savedPositions;

  /** As of now, unless a step has failed; then nothing more is processed. */
  private final Map<TopicPartition, Position> positions;

  private Map<TopicPartition, OffsetAndMetadata> sealed;
  private Map<TopicPartition, OffsetAndMetadata> committed;

  /** The offsets must be committed even if no record comes. */
  private boolean offsetsDue;

  private boolean broken;

  /** Something that waits must come before any further record. */
  private boolean inputStopped;

  /** The last stamps said that there is more to do. */
  private boolean sealedDue;

  /** An offset that the changelog reaches once all that is sealed has committed. */
  private long changelogReach;

  public Task(
      TaskStart start,
      TaskEnvironment environment,
      ProcessingProbe probe,
      AsyncContext asyncContext,
      BooleanSupplier abandoned) {
    this.probe = probe;
    tenure = start.tenure();
    changesCommitWithOffsets = environment.guarantee() != Guarantee.AT_MOST_ONCE;
    savedPositions = new LinkedHashMap<>(start.positions());
    positions = new LinkedHashMap<>(start.positions());
    sealed = start.committed();
    committed = start.committed();
    // Pins down a first start, or auto.offset.reset=latest would skip again after a crash.
    offsetsDue =
        committed.size() < positions.size()
            || committed.values().stream().anyMatch(offset -> Stamp.timeOf(offset).due());
    scheduler = environment.scheduler();
    Stage stage = environment.plan().stage(tenure.task().stage());
    metrics = new TaskMetrics(environment, tenure, stage);
    sources = stage.sources();
    looksUp = !stage.tables().isEmpty();
    store = start.store();
    TaskState state = null;
    if (store != null) {
      state =
          new TaskState(
              environment.codecs(),
              environment.stateIds(),
              new StateCache(
                  store,
                  environment.changelogRules(stage.name()),
                  // Semel places the keys of a shuffle itself, so growth cannot mislay them.
                  stage.sources().isEmpty() ? () -> {} : environment::doubtTopics));
    }
    cache = state == null ? null : state.cache();
    TaskSink written = new TaskSink(environment, stage.name(), abandoned);
    sink = written;
    StateCache loaded = cache;
    limiter =
        new BufferLimiter(
            environment.scheduler()::nanos,
            () -> written.bytes() + (loaded == null ? 0 : loaded.bytes() + loaded.touchedBytes()));
    time = new TaskTime(start, stage, environment);
    TaskContext taskContext =
        new TaskContext(
            tenure.task(),
            environment,
            asyncContext,
            time.clock,
            probe.currentStep,
            limiter,
            state,
            sink,
            environment.plan().lateTopic());
    timers = taskContext.timers;
    late = taskContext.late;
    lateReport = new LateReport(environment, tenure.task());
    statusFields = new TaskStatusFields(start, environment.plan(), time, timers);
    upstreamOfTables = environment.plan().upstreamOfTables();
    if (stage.waits()) {
      taskContext.addPendingRecords(
          environment.budget().waitingBytes() / environment.tasks(stage.name()));
    }
    pendingRecords = taskContext.pendingRecords();
    chain = new Chain(stage, time.routes, taskContext, metrics.entered);
    droppedStates = new DroppedStates(environment, stage, state);
    redrives = new RedriveCursor(start, environment);
    offsetsDue |= start.offsetsWereSet() && environment.plan().policies().anyDeadLetters();
    deadLetters =
        new DeadLetterWriter(
            environment, tenure.task(), sink, start.greatest(Stamp::deadThousandths));
    failures = new FailureHandler(environment, taskContext, chain, deadLetters);
    open =
        new OpenEpoch(
            chain, taskContext, state, sink, probe, limiter, failures, this::saved, abandoned);
    metrics.report(store, time, pendingRecords);
    emitter = new WatermarkEmitter(chain.timedSenders(), scheduler.nanos());
  }

  private void saved(Run run) {
    if (failures.isRedrive(run.batch())) {
      redrives.saved(run, index -> failures.ownPendingRecord(run.batch(), index));
    } else {
      savedPositions.put(run.batch().partition(), run.positionAfter());
      deadLetters.took(
          run.toExclusive() - run.from(), pendingRecords == null ? 0 : pendingRecords.size());
      metrics.took(run, sources.contains(run.batch().partition().topic()));
    }
  }

  /** It reads the store, which may fail, so the constructor does not. */
  private void readState() {
    timers.open();
    if (pendingRecords != null && pendingRecords.open(failures::segment)) {
      time.resumeTables(pendingRecords).forEach(raise -> open.process(raise, Long.MAX_VALUE));
    }
  }

  public RedriveCursor redrives() {
    return redrives;
  }

  /** Returns whether it takes input now. A broken one does, to drop it. */
  public boolean accepting() {
    return broken || (hasRoom() && !inputStopped);
  }

  private boolean hasRoom() {
    return pendingRecords == null || pendingRecords.accepting();
  }

  private void noteWhetherInputStops() {
    inputStopped = pendingRecords != null && (pendingRecords.stopsInput() || timers.stopInput());
  }

  public Set<TopicPartition> inputs() {
    return positions.keySet();
  }

  public boolean looksUp() {
    return looksUp;
  }

  public TaskTime time() {
    return time;
  }

  /** Returns whether it has work that needs no input; that of the wall clock only if asked. */
  public boolean hasOwnWork(boolean onWallClockToo) {
    if (broken) {
      return false;
    }
    if (pendingRecords != null
        && (pendingRecords.hasTurns()
            || (pendingRecords.full() && pendingRecords.needsFiringAt(timers.nextPosition())))) {
      return true;
    }
    return (hasRoom()
            && (onWallClockToo ? timers.due() || droppedStates.due() : timers.dueInEventTime()))
        || dueClose() != null;
  }

  private WorkBatch.@Nullable Action dueClose() {
    return pendingRecords != null && pendingRecords.stopsInput()
        ? null
        : time.dueClose(positions, redrives.next(), pendingRecords);
  }

  /** Only if it {@link #hasOwnWork}. */
  public void doOwnWork(long roomBytes) {
    long maxBytes = open.bytes() + roomBytes;
    if (pendingRecords != null && pendingRecords.hasTurns()) {
      open.savepoint(); // What fails in it may have to wait ahead of these.
      List<Turn> turns = pendingRecords.nextTurns(MAX_TURNS);
      if (!turns.isEmpty()) {
        pendingRecords.turnsTaken(open.process(new WorkBatch.Turns(turns), maxBytes));
      }
    } else {
      WorkBatch close = dueClose();
      open.process(
          close != null
              ? close
              : timers.due()
                  ? WorkBatch.Firings.ALL
                  : new WorkBatch.Action(droppedStates::purgeSome),
          maxBytes);
    }
  }

  public void review(SourceWatermarks watermarks) {
    if (!broken) {
      readState();
      time.review(watermarks, positions, pendingRecords)
          .forEach(raise -> open.process(raise, Long.MAX_VALUE));
      offsetsDue |= (sealedDue && !due()) || (open.isEmpty() && statusFields.changed());
      lateReport.reportIfDue();
    }
  }

  /**
   * Looks after its calls, asks for a commit if a watermark is to be told, and returns how long it
   * may be left alone. Precedes all other work of a step.
   */
  public long tend(long nowNanos, long nowMillis, boolean mayCall) {
    if (broken) {
      return Loop.UNTIL_MAIL;
    }
    time.clock.setNow(nowMillis);
    readState();
    noteWhetherInputStops();
    deadLetters.reportIfDue();
    long sleep = Math.min(Loop.UNTIL_MAIL, emitter.nanosUntilDue(nowNanos));
    if (sleep == 0) {
      offsetsDue = true;
      sleep = Loop.UNTIL_MAIL;
    }
    if (pendingRecords != null) {
      sleep =
          Math.min(
              Math.min(sleep, metrics.watch(pendingRecords, nowNanos)),
              pendingRecords.tend(nowNanos, scheduler.millis(), mayCall));
      probe.rest();
    }
    long timer = timers.nextWallClockTime();
    if (timer == TimerQueue.NEVER || !hasRoom()) {
      return sleep;
    }
    long millis =
        Math.max(1, Math.min(LONGEST_TIMER_SLEEP_MILLIS, timer + 1 - time.clock.nowMillis()));
    return Math.min(sleep, TimeUnit.MILLISECONDS.toNanos(millis));
  }

  public Tenure tenure() {
    return tenure;
  }

  /** Processes records from {@code from} on, and returns the index of the first that is left. */
  public int process(InputBatch batch, int from, long roomBytes) {
    boolean redrive = failures.isRedrive(batch);
    int next = redrive ? redrives.skipDone(batch, from) : from;
    long position = redrive ? redrives.next() : position(batch.partition());
    long first = next < batch.size() ? batch.offset(next) : batch.next().offset();
    if (first < position) {
      throw new IllegalStateException(
          "The consumer went back from offset %d to %d in %s."
              .formatted(position, first, batch.partition()));
    }
    long maxBytes = open.bytes() + roomBytes;
    long cacheCeiling = open.cacheCeiling();
    do {
      if (!redrive && next < batch.size()) {
        lookAhead(batch, next);
      }
      if (timers.dueBeforeNextRecord() && next < batch.size()) {
        open.process(WorkBatch.Firings.ALL, maxBytes);
      } else if (!timers.stopInput()) {
        Run done = new Run(batch, next, open.process(new Run(batch, next, batch.size()), maxBytes));
        if (redrive) {
          redrives.took(done);
        } else {
          positions.put(batch.partition(), done.positionAfter());
          time.took(done);
        }
        next = done.toExclusive();
      }
      noteWhetherInputStops();
    } while (next < batch.size()
        && accepting()
        && !limiter.cutWanted()
        && !open.shouldYield(maxBytes, cacheCeiling));
    return next;
  }

  private void lookAhead(InputBatch batch, int index) {
    Source source = chain.source(batch.partition().topic());
    if (source.wantsLookAhead()) {
      open.process(new WorkBatch.Action(() -> source.lookAhead(batch, index)), Long.MAX_VALUE);
    }
  }

  /** Moves an input of a stateless task. Only just after a cut. */
  public void seek(TopicPartition partition, long offset) {
    savedPositions.put(partition, Position.at(offset));
    positions.put(partition, Position.at(offset));
    offsetsDue = true;
  }

  public void requireCommit() {
    offsetsDue = true;
  }

  public boolean needsCommit() {
    return !broken && (offsetsDue || !open.isEmpty());
  }

  /** Gives up the open epoch and all further input, until the tenure ends. */
  public void breakDown() {
    broken = true;
    close();
  }

  /** Gives up its calls, and logs what it has not yet. */
  public void close() {
    if (pendingRecords != null) {
      pendingRecords.close();
    }
    lateReport.report();
    deadLetters.report();
  }

  public boolean broken() {
    return broken;
  }

  public long openBytes() {
    return broken ? 0 : limiter.cutWanted() ? BEYOND_ANY_BUDGET : open.bytes();
  }

  /** Ends the open epoch. If this throws a bad record's failure, call it again. */
  public Part seal(Stamp epochStamp) {
    readState();
    Changes changes = open.seal(epochStamp.epoch());
    emitter.emitIfDue(scheduler.nanos());
    metrics.sealed(cache);
    Map<String, Long> setAside = late.seal();
    lateReport.add(setAside);
    statusFields.seal(setAside);
    sealedDue = due();
    redrives.writeReceipts(sink);
    Stamp own = epochStamp.withDeadLetters(redrives.saved(), deadLetters.thousandths());
    Checkpoint applied = store == null ? null : store.checkpoint();
    if (applied != null && changesCommitWithOffsets) {
      // Offsets are sent first, so where the changes will lie is not known; but each takes one.
      changelogReach = Math.max(changelogReach, applied.nextOffset()) + changes.size();
      own = own.reaching(applied.changelogId(), changelogReach);
    }

    positions.putAll(savedPositions);
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    for (Map.Entry<TopicPartition, Position> input : savedPositions.entrySet()) {
      Stamp stamp =
          own.with(time.statusOf(input.getKey()).withDue(sealedDue))
              .withUnfinished(unfinished(input.getKey().topic()));
      offsets.put(
          input.getKey(),
          input.getValue().with(stamp.encode() + statusFields.fieldsOf(input.getKey())));
    }
    Part part = new Part(tenure, offsets, sealed, sink.take(), changes);
    sealed = offsets;
    offsetsDue = false;
    return part;
  }

  /** Returns whether it has more to do even if no record comes. */
  private boolean due() {
    return timers.due()
        || droppedStates.due()
        || (pendingRecords != null && !pendingRecords.isEmpty())
        || time.due()
        || emitter.nanosUntilDue(scheduler.nanos()) != WatermarkEmitter.NOTHING;
  }

  private long unfinished(String input) {
    return pendingRecords != null && upstreamOfTables.contains(input)
        ? pendingRecords.firstOffsetOf(input, step -> true).orElse(Stamp.NONE_UNFINISHED)
        : Stamp.NONE_UNFINISHED;
  }

  /** Notes that a part has committed and is in the store. */
  public void applied(long epoch, Part part) {
    committed = part.offsets();
    if (cache != null) {
      cache.applied(epoch);
    }
    if (pendingRecords != null && !broken) {
      pendingRecords.committed(epoch);
    }
    metrics.report(store, time, pendingRecords);
  }

  public long cacheBytes() {
    return cache == null ? 0 : cache.bytes();
  }

  public void shrinkCacheTo(long bytes) {
    if (cache != null) {
      cache.shrinkTo(bytes);
    }
  }

  public List<PartitionProgress> progress() {
    return positions.keySet().stream().map(this::progress).toList();
  }

  private PartitionProgress progress(TopicPartition partition) {
    OffsetAndMetadata offset = committed.get(partition);
    return new PartitionProgress(
        partition,
        position(partition),
        offset == null ? OptionalLong.empty() : OptionalLong.of(offset.offset()));
  }

  private long position(TopicPartition partition) {
    return Objects.requireNonNull(positions.get(partition)).offset();
  }
}
