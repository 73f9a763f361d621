package dev.semel.internal.task;

import static java.util.Objects.requireNonNull;

import dev.semel.BadRecordException;
import dev.semel.Origin;
import dev.semel.SemelException;
import dev.semel.internal.model.CauseChain;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.Fault;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.operator.BufferLimiter;
import dev.semel.internal.operator.PendingRecords;
import dev.semel.internal.operator.Source;
import dev.semel.internal.operator.TaskContext;
import dev.semel.internal.operator.TimerService;
import dev.semel.internal.operator.Turn;
import dev.semel.internal.plan.Chain;
import dev.semel.internal.state.TaskState;
import dev.semel.internal.watermark.TaskClock;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What one task has done since the last cut, and the means to take one record out of it again.
 *
 * <p>There is no undo log, only savepoints and a journal of the batches of work since the last.
 * When a step fails, the task returns to that savepoint and replays the journal up to the bad unit,
 * for which {@link FailureHandler} then does what the policy says. If the unit is not known,
 * because a batch or a savepoint failed, the suspects are done again one by one, each with a
 * savepoint of its own.
 */
final class OpenEpoch {
  private static final String ENCODE = "encode state";

  /** The cache is trimmed only between batches of work, so one that reads much must end early. */
  private static final long MAX_CACHE_GROWTH_BYTES = 1 << 20;

  private final Chain chain;
  private final TimerService timers;
  private final TaskClock clock;
  private final @Nullable PendingRecords pendingRecords;
  private final @Nullable TaskState state;
  private final TaskSink sink;
  private final ProcessingProbe probe;
  private final BufferLimiter limiter;
  private final FailureHandler failures;
  private final Consumer<Run> onSaved;
  private final BooleanSupplier abandoned;
  private final SavepointPolicy savepointPolicy = new SavepointPolicy();

  private List<WorkBatch> journal = new ArrayList<>();
  private long journalBytes;
  private boolean anySaved;

  /**
   * Begins a tenure's first epoch.
   *
   * @param onSaved hears of each run once it can no longer be undone
   * @param abandoned tells whether the worker has ended, so that a replay would be in vain
   */
  OpenEpoch(
      Chain chain,
      TaskContext taskContext,
      @Nullable TaskState state,
      TaskSink sink,
      ProcessingProbe probe,
      BufferLimiter limiter,
      FailureHandler failures,
      Consumer<Run> onSaved,
      BooleanSupplier abandoned) {
    this.chain = chain;
    this.timers = taskContext.timers;
    this.clock = taskContext.clock;
    this.pendingRecords = taskContext.pendingRecords();
    this.state = state;
    this.sink = sink;
    this.probe = probe;
    this.limiter = limiter;
    this.failures = failures;
    this.onSaved = onSaved;
    this.abandoned = abandoned;
    taskContext.onCall(
        waiter -> probe.begin(chain, new WorkBatch.Turns(List.of(new Turn(waiter, null, null)))));
  }

  boolean isEmpty() {
    return journal.isEmpty() && !anySaved;
  }

  long bytes() {
    return journalBytes + sink.bytes() + (state == null ? 0 : state.cache().touchedBytes());
  }

  long cacheCeiling() {
    return cacheBytes() + MAX_CACHE_GROWTH_BYTES;
  }

  boolean shouldYield(long maxBytes, long cacheCeiling) {
    return probe.yieldWanted()
        || limiter.endOfRunWanted()
        || bytes() > maxBytes
        || cacheBytes() > cacheCeiling;
  }

  /**
   * Does a batch of work, or a start of it if the probe asks, the epoch grows past {@code maxBytes}
   * or a unit fails. Returns the index of the first unit that is left.
   *
   * @throws BadRecordException once the epoch holds all that came before a unit that stops the
   *     pipeline
   */
  int process(WorkBatch work, long maxBytes) {
    try {
      if (work instanceof WorkBatch.Turns turns && !turns.turns().get(0).repeatable()) {
        doAlone(work);
        return work.toExclusive();
      }
      try {
        long end =
            Math.min(work.toExclusive(), work.from() + Math.max(1, savepointPolicy.unitsLeft()));
        int next = work(work.before((int) end), maxBytes, true);
        savepointPolicy.did(next - work.from());
        if (savepointPolicy.unitsLeft() == 0
            || (pendingRecords != null && pendingRecords.changed())) {
          save();
        }
        return next;
      } catch (StepFailure failure) {
        int next = journal.get(journal.size() - 1).toExclusive();
        recover(failure);
        return next;
      }
    } catch (Error e) {
      throw died(e);
    } finally {
      probe.rest();
    }
  }

  /**
   * Ends the epoch, starts the next, and returns the changes. The outputs are in the sink.
   *
   * @throws BadRecordException as {@link #process} does; the epoch is then still open
   */
  Changes seal(long epoch) {
    savepoint();
    anySaved = false;
    if (pendingRecords != null) {
      pendingRecords.sealed(epoch);
    }
    return state == null ? new Changes(0) : state.cache().seal(epoch);
  }

  /**
   * Takes a savepoint, and gives whatever fails in it an outcome.
   *
   * @throws BadRecordException as {@link #process} does
   */
  void savepoint() {
    try {
      try {
        save();
      } catch (StepFailure failure) {
        recover(failure);
      }
    } catch (Error e) {
      throw died(e);
    } finally {
      probe.rest();
    }
  }

  /** Takes a savepoint: operators let go what they hold, and state is encoded. */
  private void save() throws StepFailure {
    WorkBatch last = lastWork();
    if (last != null) {
      probe.begin(chain, last);
      probe.at(last.toExclusive() - 1);
      try {
        chain.beforeSavepoint();
      } catch (Exception e) {
        throw failure(0, StepFailure.UNKNOWN, e);
      }
      probe.currentStep.enter(StepFailure.UNKNOWN);
      try {
        if (state != null) {
          state.cache().save();
        }
      } catch (RuntimeException e) {
        throw failure(0, StepFailure.UNKNOWN, e);
      }
      chain.saved();
      clock.saved();
      sink.saved();
    }
    for (WorkBatch work : journal) {
      anySaved = true;
      if (work instanceof Run run) {
        onSaved.accept(run);
      }
    }
    restartJournal();
  }

  private void restartJournal() {
    journal = new ArrayList<>();
    journalBytes = 0;
    limiter.epochEnded();
    savepointPolicy.saved();
  }

  private @Nullable WorkBatch lastWork() {
    for (int i = journal.size() - 1; i >= 0; i--) {
      if (!journal.get(i).isEmpty()) {
        return journal.get(i);
      }
    }
    return null;
  }

  /** Whether it succeeds or not, the journal ends with what was tried. */
  private int work(WorkBatch work, long maxBytes, boolean mayYield) throws StepFailure {
    int place = journal.size();
    int index = work.from();
    if (!work.isEmpty()) {
      IntConsumer unit = unitsOf(work);
      BooleanSupplier interrupted = interruptionOf(work);
      int end = work.toExclusive();
      long cacheCeiling = cacheCeiling();
      sink.refreshClock();
      probe.begin(chain, work);
      try {
        do {
          probe.at(index);
          unit.accept(index);
          index++;
        } while (index < end
            && !(mayYield && (shouldYield(maxBytes, cacheCeiling) || interrupted.getAsBoolean())));
      } catch (Exception e) {
        note(work.before(index + 1));
        throw failure(place, index, e);
      }
    }
    WorkBatch done = work.before(index);
    note(done);
    if (!done.isEmpty()) {
      try {
        probe.begin(chain, done);
        chain.endOfRun();
        limiter.runEnded();
      } catch (Exception e) {
        throw failure(place, StepFailure.UNKNOWN, e);
      }
    }
    return index;
  }

  /** Returns what tells that other work must come before a batch's next unit. */
  private BooleanSupplier interruptionOf(WorkBatch work) {
    if (work instanceof WorkBatch.Firings) {
      return () -> !timers.due();
    }
    if (!timers.strict() || !(work instanceof Run run)) {
      return () -> false;
    }
    Source source =
        failures.isRedrive(run.batch()) ? null : chain.source(run.batch().partition().topic());
    return () ->
        timers.dueInEventTime()
            || timers.stopInput()
            || (source != null && source.wantsLookAhead());
  }

  private IntConsumer unitsOf(WorkBatch work) {
    if (work instanceof Run run) {
      InputBatch batch = run.batch();
      if (failures.isRedrive(batch)) {
        return index -> failures.redrive(batch, index);
      }
      Source source = chain.source(batch.partition().topic());
      return index -> source.admit(batch, index);
    }
    if (work instanceof WorkBatch.Turns turns) {
      return index -> requireNonNull(pendingRecords).take(turns.turns().get(index));
    }
    return work instanceof WorkBatch.Action action
        ? index -> action.work().run()
        : index -> chain.fireNext();
  }

  /** An {@link Error} is never a record's fault, but where it struck is worth knowing. */
  private SemelException died(Error error) {
    ProcessingProbe.Activity activity = probe.activity();
    Origin origin = activity == null ? null : activity.work.origin(probe.index());
    return new SemelException(
        "The step '%s' died of %s, %s is not committed."
            .formatted(
                stepName(),
                error,
                origin == null
                    ? "in a timer or window. Its work"
                    : "at or after the record at " + origin + ". That record"),
        error);
  }

  private String stepName() {
    return probe.currentStep.step() == StepFailure.UNKNOWN
        ? ENCODE
        : chain.nameOf(probe.currentStep.step());
  }

  private long cacheBytes() {
    return state == null ? 0 : state.cache().bytes();
  }

  private void note(WorkBatch work) {
    journal.add(work);
    journalBytes += work.bytes();
  }

  /** Throws what is no record's fault, however user code has wrapped it. */
  private StepFailure failure(int place, int index, Exception cause) {
    Fault fault = CauseChain.find(Fault.class, cause);
    if (fault != null) {
      throw fault;
    }
    Error error = CauseChain.find(Error.class, cause);
    if (error != null) {
      throw error;
    }
    if (state != null) {
      state.cache().checkHealthy();
    }
    return new StepFailure(
        place, index, probe.currentStep.step(), stepName(), timers::describeLast, cause);
  }

  /** Gives every unit of the journal an outcome, and ends at a savepoint. */
  private void recover(StepFailure failure) {
    List<WorkBatch> all = undo(failure);
    List<WorkBatch> sound = new ArrayList<>(all.subList(0, failure.batchIndex));
    List<WorkBatch> suspects = all.subList(failure.batchIndex, all.size());
    WorkBatch first = suspects.get(0);
    if (failure.unitIndex > first.from()) {
      sound.add(first.before(failure.unitIndex));
    }
    try {
      long cacheBytes = cacheBytes();
      for (WorkBatch work : sound) {
        work(work, Long.MAX_VALUE, false);
        shrinkCacheTo(cacheBytes);
      }
      save();
    } catch (StepFailure earlier) {
      // Only a savepoint shows some failures, and user code need not do the same twice.
      undo(earlier);
      all.forEach(this::doAlone);
      return;
    }
    if (failure.unitIndex == StepFailure.UNKNOWN) {
      suspects.forEach(this::doAlone);
    } else if (first instanceof WorkBatch.Firings) {
      // The clock has moved, so the replay may have left another entry due than the one that
      // failed.
      doAlone(first.slice(failure.unitIndex, failure.unitIndex + 1));
    } else {
      settle(first.slice(failure.unitIndex, failure.unitIndex + 1), failure);
    }
  }

  /** Does each unit between two savepoints, so that whatever fails is its own doing. */
  private void doAlone(WorkBatch work) {
    try {
      if (work.isEmpty()) {
        note(work);
      }
      save();
    } catch (StepFailure failure) {
      recover(failure);
    }
    long cacheBytes = cacheBytes();
    for (int index = work.from(); index < work.toExclusive(); index++) {
      // A unit that has failed since may have left other entries due than the journal has.
      while (work instanceof Run && timers.dueBeforeNextRecord()) {
        doAlone(new WorkBatch.Firings(0, 1));
      }
      WorkBatch unit = work.slice(index, index + 1);
      try {
        if (state != null) {
          state.cache().checkAfterEachStep();
        }
        work(unit, Long.MAX_VALUE, false);
        save();
      } catch (StepFailure failure) {
        undo(failure);
        settle(unit, failure);
      }
      shrinkCacheTo(cacheBytes);
    }
  }

  /** Has the policy applied to a unit that failed, at a savepoint just before it. */
  private void settle(WorkBatch unit, StepFailure failure) {
    try {
      failures.pass(unit, failure);
      note(unit);
      save();
    } catch (BadRecordException stop) {
      undo(failure);
      throw stop;
    } catch (StepFailure | Rejection e) {
      undo(failure);
      BadRecordException stop = failure.at(unit.origin(unit.from()));
      stop.addSuppressed(e);
      throw stop;
    }
  }

  private void shrinkCacheTo(long bytes) {
    if (state != null) {
      state.cache().shrinkTo(bytes);
    }
  }

  /** Returns to the last savepoint, and returns the journal since. */
  private List<WorkBatch> undo(StepFailure failure) {
    List<WorkBatch> undone = journal;
    restartJournal();
    savepointPolicy.failed();
    chain.rollBack();
    clock.rollBack();
    sink.rollBack();
    if (state != null) {
      state.scope().reset();
      state.cache().rollBack();
    }
    if (abandoned.getAsBoolean()) {
      throw new SemelException("The worker has ended.", failure.getCause());
    }
    return undone;
  }
}
