package dev.semel.internal.task;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.catchup.TableGate;
import dev.semel.internal.commit.Part;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.loop.Loop;
import dev.semel.internal.metrics.PartitionProgress;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import dev.semel.internal.model.SavepointParticipant;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.operator.AsyncContext;
import dev.semel.internal.operator.PendingRecords;
import dev.semel.internal.operator.TimerService;
import dev.semel.internal.store.Store;
import dev.semel.internal.time.SourceWatermarks;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * One task during one tenure. It has two lists: the {@link WorkSource}s that its work comes from,
 * and the {@link SavepointParticipant}s that return to a savepoint when that work fails. A new
 * feature joins these lists, and needs nothing else here. Processing thread only.
 */
public final class Task {
  private final Tenure tenure;
  private final @Nullable Store store;
  private final TaskParts parts;
  private final OpenEpoch epoch;
  private final TaskOffsets offsets;
  private final TopicInputs inputs;
  private final RedriveInput redrives;
  private final WatermarkWork watermarks;
  private final MarkWork marks;
  private final Map<TopicPartition, TableGate> gates;
  private final TaskStatusFields statusFields;
  private final LateReport lateReport;
  private final boolean looksUp;

  /** The first that is ready does the next work. */
  private final List<WorkSource> sources = new ArrayList<>();

  private final List<InputSource> inputSources;
  private boolean broken;

  /** Something that waits must come before any further record. */
  private boolean inputStopped;

  /** The last stamps said that there is more to do. */
  private boolean sealedUnfinished;

  /** {@code abandoned} tells whether the worker has ended. */
  public Task(
      TaskStart start,
      TaskEnvironment environment,
      ProcessingProbe probe,
      AsyncContext asyncContext,
      BooleanSupplier abandoned) {
    tenure = start.tenure();
    store = start.store();
    parts = new TaskParts(start, environment, probe.currentStep, asyncContext, abandoned);
    epoch =
        new OpenEpoch(new Journal(parts, participantsOf(parts), probe, abandoned), parts, probe);
    offsets = new TaskOffsets(start, environment);
    statusFields =
        new TaskStatusFields(start, environment.plan(), parts.time, parts.context.timers);
    lateReport = new LateReport(environment, tenure.task());
    looksUp = !parts.stage.tables().isEmpty();

    inputs = new TopicInputs(start, parts, epoch);
    redrives = new RedriveInput(start, parts);
    watermarks = new WatermarkWork(tenure, parts, epoch, inputs, redrives, offsets::requireCommit);
    marks = new MarkWork(start, parts, epoch, inputs, probe);
    gates = TableGate.allOf(environment.plan(), tenure.task());
    inputSources = List.of(redrives, inputs);
    PendingRecords pending = parts.context.pendingRecords();
    if (pending != null) {
      sources.add(new PendingWork(pending, parts, epoch, marks, probe));
    }
    sources.addAll(
        List.of(watermarks, marks, new TimerWork(parts, epoch), new CleanupWork(parts, epoch)));
    sources.addAll(inputSources);
    report();
  }

  /** Each comes before those that it writes to, so state follows the steps and their services. */
  private static List<SavepointParticipant> participantsOf(TaskParts parts) {
    return Stream.<@Nullable SavepointParticipant>of(
            parts.chain,
            parts.context.timers,
            parts.context.marks,
            parts.context.late,
            parts.context.pendingRecords(),
            parts.time.clock,
            parts.sink,
            parts.state,
            parts.metrics)
        .filter(Objects::nonNull)
        .toList();
  }

  public Tenure tenure() {
    return tenure;
  }

  public RedriveInput redrives() {
    return redrives;
  }

  public Set<TopicPartition> inputs() {
    return inputs.positions().keySet();
  }

  public boolean looksUp() {
    return looksUp;
  }

  public TaskTime time() {
    return parts.time;
  }

  /** Returns whether it takes input now. A broken one does, to drop it. */
  public boolean accepting() {
    return broken || (parts.hasRoom() && !inputStopped);
  }

  /** Returns whether a batch must wait for the table that its records are joined to. */
  public boolean awaitsTable(InputBatch batch) {
    TableGate gate = broken || gates.isEmpty() ? null : gates.get(batch.partition());
    return gate != null && !gate.admits(batch);
  }

  /** Returns the inputs that have such a batch. */
  public List<TopicPartition> awaitingTables() {
    return gates.isEmpty()
        ? List.of()
        : gates.values().stream().filter(TableGate::holds).map(TableGate::input).toList();
  }

  private void noteWhetherInputStops() {
    inputStopped =
        parts.pendingStopsInput() || marks.stopsInput() || parts.context.timers.stopInput();
  }

  /** Returns how long it may be left alone. Precedes all other work in each step of its loop. */
  public long tend(long nowNanos, long nowMillis, boolean mayCall) {
    long sleep = Loop.UNTIL_MAIL;
    if (!broken) {
      parts.time.clock.setNow(nowMillis);
      sources.forEach(WorkSource::open);
      noteWhetherInputStops();
      parts.deadLetters.reportIfDue();
      for (WorkSource source : sources) {
        sleep = Math.min(sleep, source.tend(nowNanos, mayCall));
      }
    }
    return sleep;
  }

  /** Returns whether it has work that needs no input; that of the wall clock only if asked. */
  public boolean hasOwnWork(boolean onWallClockToo) {
    return !broken && firstReady(onWallClockToo) != null;
  }

  /** Only if it {@link #hasOwnWork}. */
  public void doOwnWork(long roomBytes) {
    requireNonNull(firstReady(true)).run(epoch.bytes() + roomBytes);
  }

  private @Nullable WorkSource firstReady(boolean onWallClockToo) {
    for (WorkSource source : sources) {
      if (source.ready(onWallClockToo)) {
        return source;
      }
    }
    return null;
  }

  /** Processes records from {@code from} on, and returns the index of the first that is left. */
  public int process(InputBatch batch, int from, long roomBytes) {
    InputSource input =
        inputSources.stream().filter(one -> one.reads(batch)).findFirst().orElseThrow();
    int next = input.skipDone(batch, from);
    Position first = next < batch.size() ? batch.positionOf(next) : batch.next();
    if (first.precedes(input.position(batch))) {
      throw new IllegalStateException(
          "The consumer went back from offset %s to %s in %s."
              .formatted(input.position(batch).text(), first.text(), batch.partition()));
    }
    TimerService timers = parts.context.timers;
    long maxBytes = epoch.bytes() + roomBytes;
    long cacheCeiling = epoch.cacheCeiling();
    do {
      if (next < batch.size()) {
        input.before(batch, next);
      }
      if (timers.dueBeforeNextRecord() && next < batch.size()) {
        epoch.process(parts.firings, maxBytes);
      } else if (!timers.stopInput()) {
        Run rest = new Run(input, batch, next, batch.size());
        Run done = rest.slice(next, epoch.process(rest, maxBytes));
        input.took(done);
        next = done.toExclusive();
      }
      noteWhetherInputStops();
    } while (next < batch.size()
        && accepting()
        && !parts.limiter.cutWanted()
        && !epoch.shouldYield(maxBytes, cacheCeiling));
    return next;
  }

  /** Takes the news of all source partitions, and asks for a commit if its stamps are outdated. */
  public void review(SourceWatermarks news) {
    if (!broken) {
      sources.forEach(WorkSource::open);
      watermarks.review(news);
      if (!gates.isEmpty()) {
        gates.values().forEach(gate -> gate.review(news));
        report();
      }
      if ((sealedUnfinished && !unfinished()) || (epoch.isEmpty() && statusFields.changed())) {
        offsets.requireCommit();
      }
      lateReport.reportIfDue();
    }
  }

  private boolean unfinished() {
    boolean any = false;
    for (WorkSource source : sources) {
      any |= source.unfinished();
    }
    return any;
  }

  /** Moves an input of a stateless task. Only just after a cut. */
  public void seek(TopicPartition partition, long offset) {
    inputs.seek(partition, Position.at(offset));
    offsets.requireCommit();
  }

  /** Moves the one input of an outbox's task, which processes no record itself. */
  public void follow(Position position, long packedRows, double excessRejects) {
    TopicPartition outbox = inputs().iterator().next();
    inputs.seek(outbox, position);
    parts.rowCounts.took(outbox, packedRows);
    parts.deadLetters.setExcess(excessRejects);
    offsets.requireCommit();
  }

  public void requireCommit() {
    offsets.requireCommit();
  }

  public boolean needsCommit() {
    return !broken && (offsets.due() || !epoch.isEmpty());
  }

  public long openBytes() {
    return broken ? 0 : epoch.bytes();
  }

  /** Returns whether a step holds as much as it may until the cut. */
  public boolean cutWanted() {
    return !broken && parts.limiter.cutWanted();
  }

  /** Ends the open epoch. If this throws a bad record's failure, call it again. */
  public Part seal(Stamp epochStamp) {
    sources.forEach(WorkSource::open);
    sources.forEach(WorkSource::beforeCut);
    Changes changes = epoch.seal(epochStamp.epoch());
    sources.forEach(source -> source.seal(epochStamp));
    parts.metrics.sealed(parts.cache);
    Map<String, Long> setAside = parts.context.late.seal();
    lateReport.add(setAside);
    statusFields.seal(setAside);
    sealedUnfinished = unfinished();
    return offsets.seal(
        epochStamp, inputs.positions(), this::metadataOf, parts.sink.take(), changes);
  }

  private String metadataOf(Stamp epochStamp, TopicPartition input) {
    Stamp stamp = epochStamp;
    for (WorkSource source : sources) {
      stamp = source.stamp(stamp, input);
    }
    String metadata =
        stamp.with(stamp.time().withDue(sealedUnfinished)).encode() + statusFields.fieldsOf(input);
    String rows = parts.rowCounts.fieldsOf(input);
    // Lag then counts packs, which is better than a commit that the broker refuses.
    return metadata.length() + rows.length() > Stamp.MAX_CHARS ? metadata : metadata + rows;
  }

  /** Notes that a part has committed and is in the store. */
  public void applied(long committedEpoch, Part part) {
    offsets.committed(part);
    part.outputs().release();
    if (parts.cache != null) {
      parts.cache.applied(committedEpoch);
    }
    if (!broken) {
      sources.forEach(source -> source.committed(committedEpoch));
    }
    report();
  }

  private void report() {
    String hold =
        marks.stopsInput()
            ? "takes no input until it has computed the rows that have changed"
            : awaitingTables().isEmpty()
                ? ""
                : "pauses " + awaitingTables() + " until the table that it is joined to catches up";
    parts.metrics.report(store, parts.time, parts.context.pendingRecords(), hold);
  }

  /** Gives up the open epoch and all further input, until the tenure ends. */
  public void breakDown() {
    broken = true;
    close();
  }

  public boolean broken() {
    return broken;
  }

  /** Gives up its calls, and logs what it has not yet. */
  public void close() {
    sources.forEach(WorkSource::close);
    lateReport.report();
    parts.deadLetters.report();
  }

  public long cacheBytes() {
    return parts.cache == null ? 0 : parts.cache.bytes();
  }

  public void shrinkCacheTo(long bytes) {
    if (parts.cache != null) {
      parts.cache.shrinkTo(bytes);
    }
  }

  public List<PartitionProgress> progress() {
    return inputs.positions().entrySet().stream()
        .map(input -> offsets.progress(input.getKey(), input.getValue()))
        .toList();
  }
}
