package dev.semel.internal.runtime;

import dev.semel.internal.commit.Part;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.operator.Alarms;
import dev.semel.internal.operator.Holding;
import dev.semel.internal.operator.LateRecords;
import dev.semel.internal.operator.Source;
import dev.semel.internal.operator.Switchboard;
import dev.semel.internal.operator.Turn;
import dev.semel.internal.operator.WaitingRoom;
import dev.semel.internal.operator.Workshop;
import dev.semel.internal.plan.Chain;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.settings.Guarantee;
import dev.semel.internal.shuffle.Announcer;
import dev.semel.internal.state.Agenda;
import dev.semel.internal.state.StateCache;
import dev.semel.internal.state.TaskState;
import dev.semel.internal.store.Checkpoint;
import dev.semel.internal.store.Store;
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
final class Task {
  private static final long BEYOND_ANY_BUDGET = 1L << 40;

  /** The wall clock may be set, so a task does not sleep all the way to its next timer. */
  private static final long LONGEST_TIMER_SLEEP_MILLIS = 250;

  private static final int MAX_TURNS = 512;

  private final Tenure tenure;
  private final Holding holding;
  private final @Nullable StateCache cache;
  private final @Nullable Store store;
  private final OpenEpoch open;
  private final TaskSink sink;
  private final TaskTime time;
  private final Alarms alarms;
  private final @Nullable WaitingRoom room;
  private final Verdicts verdicts;
  private final DeadLetterBox deadLetters;
  private final RedriveCursor redrives;
  private final Pulse pulse;
  private final TaskVitals vitals;
  private final Housekeeping housekeeping;
  private final List<String> sources;
  private final Announcer announcer;
  private final Chain chain;
  private final LateRecords late;
  private final LateReport lateReport;
  private final TaskTally tally;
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

  Task(
      TaskStart start,
      Environment environment,
      Pulse pulse,
      Switchboard switchboard,
      BooleanSupplier abandoned) {
    this.pulse = pulse;
    tenure = start.tenure();
    changesCommitWithOffsets = environment.settings().guarantee() != Guarantee.AT_MOST_ONCE;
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
    vitals = new TaskVitals(environment, tenure, stage);
    sources = stage.sources();
    looksUp = !stage.tables().isEmpty();
    store = start.store();
    TaskState state = null;
    if (store != null) {
      state =
          new TaskState(
              environment.codecs(),
              environment.deployment().stateIds(),
              new StateCache(
                  store,
                  environment.deployment().changelog(stage.name()).rules(),
                  // Semel places the keys of a shuffle itself, so growth cannot mislay them.
                  stage.sources().isEmpty() ? () -> {} : environment.clients().watch()::doubt));
    }
    cache = state == null ? null : state.cache();
    TaskSink written = new TaskSink(environment, stage.name(), abandoned);
    sink = written;
    StateCache loaded = cache;
    holding =
        new Holding(
            environment.scheduler()::nanos,
            () -> written.bytes() + (loaded == null ? 0 : loaded.bytes() + loaded.touchedBytes()));
    time = new TaskTime(start, stage, environment);
    Workshop shop =
        new Workshop(
            tenure.task(),
            environment,
            switchboard,
            time.clock,
            pulse.cursor,
            holding,
            state,
            sink,
            environment.plan().lateTopic());
    alarms = shop.alarms;
    late = shop.late;
    lateReport = new LateReport(environment, tenure.task());
    tally = new TaskTally(start, environment.plan(), time, alarms);
    upstreamOfTables = environment.plan().upstreamOfTables();
    if (stage.waits()) {
      shop.addRoom(environment.budget().waitingBytes() / environment.tasks(stage.name()));
    }
    room = shop.room();
    chain = new Chain(stage, time.routes, shop, vitals.entered);
    housekeeping = new Housekeeping(environment, stage, state);
    redrives = new RedriveCursor(start, environment);
    offsetsDue |= start.offsetsWereSet() && environment.plan().policies().anyDeadLetters();
    deadLetters =
        new DeadLetterBox(environment, tenure.task(), sink, start.greatest(Stamp::deadThousandths));
    verdicts = new Verdicts(environment, shop, chain, deadLetters);
    open =
        new OpenEpoch(chain, shop, state, sink, pulse, holding, verdicts, this::saved, abandoned);
    vitals.report(store, time, room);
    announcer = new Announcer(chain.timedSenders(), scheduler.nanos());
  }

  private void saved(Run run) {
    if (verdicts.isRedrive(run.batch())) {
      redrives.saved(run, index -> verdicts.ownLetter(run.batch(), index));
    } else {
      savedPositions.put(run.batch().partition(), run.positionAfter());
      deadLetters.took(run.toExclusive() - run.from(), room == null ? 0 : room.size());
      vitals.took(run, sources.contains(run.batch().partition().topic()));
    }
  }

  /** It reads the store, which may fail, so the constructor does not. */
  private void readState() {
    alarms.open();
    if (room != null && room.open(verdicts::segment)) {
      time.resumeTables(room).forEach(raise -> open.process(raise, Long.MAX_VALUE));
    }
  }

  RedriveCursor redrives() {
    return redrives;
  }

  /** Returns whether it takes input now. A broken one does, to drop it. */
  boolean accepting() {
    return broken || (hasRoom() && !inputStopped);
  }

  private boolean hasRoom() {
    return room == null || room.accepting();
  }

  private void noteWhetherInputStops() {
    inputStopped = room != null && (room.stopsInput() || alarms.stopInput());
  }

  Set<TopicPartition> inputs() {
    return positions.keySet();
  }

  boolean looksUp() {
    return looksUp;
  }

  TaskTime time() {
    return time;
  }

  /** Returns whether it has work that needs no input; that of the wall clock only if asked. */
  boolean hasFirings(boolean onWallClockToo) {
    if (broken) {
      return false;
    }
    if (room != null
        && (room.hasTurns() || (room.full() && room.needsFiringAt(alarms.nextPosition())))) {
      return true;
    }
    return (hasRoom()
            && (onWallClockToo ? alarms.due() || housekeeping.due() : alarms.dueInEventTime()))
        || dueClose() != null;
  }

  private Stretch.@Nullable Chore dueClose() {
    return room != null && room.stopsInput()
        ? null
        : time.dueClose(positions, redrives.next(), room);
  }

  /** Only if it {@link #hasFirings}. */
  void fire(long roomBytes) {
    long maxBytes = open.bytes() + roomBytes;
    if (room != null && room.hasTurns()) {
      open.savepoint(); // What fails in it may have to wait ahead of these.
      List<Turn> turns = room.nextTurns(MAX_TURNS);
      if (!turns.isEmpty()) {
        room.turnsTaken(open.process(new Stretch.Turns(turns), maxBytes));
      }
    } else {
      Stretch close = dueClose();
      open.process(
          close != null
              ? close
              : alarms.due() ? Stretch.Firings.ALL : new Stretch.Chore(housekeeping::purgeSome),
          maxBytes);
    }
  }

  void review(Board board) {
    if (!broken) {
      readState();
      time.review(board, positions, room).forEach(raise -> open.process(raise, Long.MAX_VALUE));
      offsetsDue |= (sealedDue && !due()) || (open.isEmpty() && tally.changed());
      lateReport.reportIfDue();
    }
  }

  /**
   * Looks after its calls, asks for a commit if a watermark is to be told, and returns how long it
   * may be left alone. Precedes all other work of a step.
   */
  long tend(long nowNanos, long nowMillis, boolean mayCall) {
    if (broken) {
      return Loop.UNTIL_MAIL;
    }
    time.clock.setNow(nowMillis);
    readState();
    noteWhetherInputStops();
    deadLetters.reportIfDue();
    long sleep = Math.min(Loop.UNTIL_MAIL, announcer.nanosUntilDue(nowNanos));
    if (sleep == 0) {
      offsetsDue = true;
      sleep = Loop.UNTIL_MAIL;
    }
    if (room != null) {
      sleep =
          Math.min(
              Math.min(sleep, vitals.watch(room, nowNanos)),
              room.tend(nowNanos, scheduler.millis(), mayCall));
      pulse.rest();
    }
    long timer = alarms.nextWallClockTime();
    if (timer == Agenda.NEVER || !hasRoom()) {
      return sleep;
    }
    long millis =
        Math.max(1, Math.min(LONGEST_TIMER_SLEEP_MILLIS, timer + 1 - time.clock.nowMillis()));
    return Math.min(sleep, TimeUnit.MILLISECONDS.toNanos(millis));
  }

  Tenure tenure() {
    return tenure;
  }

  /** Processes records from {@code from} on, and returns the index of the first that is left. */
  int process(InputBatch batch, int from, long roomBytes) {
    boolean redrive = verdicts.isRedrive(batch);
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
      if (alarms.dueBeforeNextRecord() && next < batch.size()) {
        open.process(Stretch.Firings.ALL, maxBytes);
      } else if (!alarms.stopInput()) {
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
        && !holding.cutWanted()
        && !open.shouldYield(maxBytes, cacheCeiling));
    return next;
  }

  private void lookAhead(InputBatch batch, int index) {
    Source source = chain.source(batch.partition().topic());
    if (source.wantsLookAhead()) {
      open.process(new Stretch.Chore(() -> source.lookAhead(batch, index)), Long.MAX_VALUE);
    }
  }

  /** Moves an input of a stateless task. Only just after a cut. */
  void seek(TopicPartition partition, long offset) {
    savedPositions.put(partition, Position.at(offset));
    positions.put(partition, Position.at(offset));
    offsetsDue = true;
  }

  void requireCommit() {
    offsetsDue = true;
  }

  boolean hasWork() {
    return !broken && (offsetsDue || !open.isEmpty());
  }

  /** Gives up the open epoch and all further input, until the tenure ends. */
  void breakDown() {
    broken = true;
    close();
  }

  /** Gives up its calls, and logs what it has not yet. */
  void close() {
    if (room != null) {
      room.close();
    }
    lateReport.report();
    deadLetters.report();
  }

  boolean broken() {
    return broken;
  }

  long openBytes() {
    return broken ? 0 : holding.cutWanted() ? BEYOND_ANY_BUDGET : open.bytes();
  }

  /** Ends the open epoch. If this throws a bad record's failure, call it again. */
  Part seal(Stamp epochStamp) {
    readState();
    Changes changes = open.seal(epochStamp.epoch());
    announcer.announceIfDue(scheduler.nanos());
    vitals.sealed(cache);
    Map<String, Long> setAside = late.seal();
    lateReport.add(setAside);
    tally.seal(setAside);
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
          input.getKey(), input.getValue().with(stamp.encode() + tally.fieldsOf(input.getKey())));
    }
    Part part = new Part(tenure, offsets, sealed, sink.take(), changes);
    sealed = offsets;
    offsetsDue = false;
    return part;
  }

  /** Returns whether it has more to do even if no record comes. */
  private boolean due() {
    return alarms.due()
        || housekeeping.due()
        || (room != null && !room.isEmpty())
        || time.due()
        || announcer.nanosUntilDue(scheduler.nanos()) != Announcer.NOTHING;
  }

  private long unfinished(String input) {
    return room != null && upstreamOfTables.contains(input)
        ? room.firstOffsetOf(input, step -> true).orElse(Stamp.NONE_UNFINISHED)
        : Stamp.NONE_UNFINISHED;
  }

  /** Notes that a part has committed and is in the store. */
  void applied(long epoch, Part part) {
    committed = part.offsets();
    if (cache != null) {
      cache.applied(epoch);
    }
    if (room != null && !broken) {
      room.committed(epoch);
    }
    vitals.report(store, time, room);
  }

  long cacheBytes() {
    return cache == null ? 0 : cache.bytes();
  }

  void shrinkCacheTo(long bytes) {
    if (cache != null) {
      cache.shrinkTo(bytes);
    }
  }

  List<PartitionProgress> progress() {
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
