package dev.semel.internal.runtime;

import static java.util.Objects.requireNonNull;

import dev.semel.BadRecordException;
import dev.semel.Origin;
import dev.semel.SemelException;
import dev.semel.internal.model.CauseChain;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.Fault;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.operator.Alarms;
import dev.semel.internal.operator.Holding;
import dev.semel.internal.operator.Source;
import dev.semel.internal.operator.TaskClock;
import dev.semel.internal.operator.Turn;
import dev.semel.internal.operator.WaitingRoom;
import dev.semel.internal.operator.Workshop;
import dev.semel.internal.plan.Chain;
import dev.semel.internal.state.TaskState;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What one task has done since the last cut, and the means to take one record out of it again.
 *
 * <p>There is no undo log, only savepoints and a journal of the stretches since the last. When a
 * step fails, the task returns to that savepoint and replays the journal up to the bad unit, for
 * which {@link Verdicts} then does what the policy says. If the unit is not known, because a batch
 * or a savepoint failed, the suspects are done again one by one, each with a savepoint of its own.
 */
final class OpenEpoch {
  private static final String ENCODE = "encode state";

  /** The cache is trimmed only between stretches, so one that reads much must end early. */
  private static final long MAX_CACHE_GROWTH_BYTES = 1 << 20;

  private final Chain chain;
  private final Alarms alarms;
  private final TaskClock clock;
  private final @Nullable WaitingRoom room;
  private final @Nullable TaskState state;
  private final TaskSink sink;
  private final Pulse pulse;
  private final Holding holding;
  private final Verdicts verdicts;
  private final Consumer<Run> onSaved;
  private final BooleanSupplier abandoned;
  private final Caution caution = new Caution();

  private List<Stretch> journal = new ArrayList<>();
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
      Workshop shop,
      @Nullable TaskState state,
      TaskSink sink,
      Pulse pulse,
      Holding holding,
      Verdicts verdicts,
      Consumer<Run> onSaved,
      BooleanSupplier abandoned) {
    this.chain = chain;
    this.alarms = shop.alarms;
    this.clock = shop.clock;
    this.room = shop.room();
    this.state = state;
    this.sink = sink;
    this.pulse = pulse;
    this.holding = holding;
    this.verdicts = verdicts;
    this.onSaved = onSaved;
    this.abandoned = abandoned;
    shop.onCall(
        waiter -> pulse.begin(chain, new Stretch.Turns(List.of(new Turn(waiter, null, null)))));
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
    return pulse.yieldWanted()
        || holding.endOfRunWanted()
        || bytes() > maxBytes
        || cacheBytes() > cacheCeiling;
  }

  /**
   * Does a stretch, or a start of it if the pulse asks, the epoch grows past {@code maxBytes} or a
   * unit fails. Returns the index of the first unit that is left.
   *
   * @throws BadRecordException once the epoch holds all that came before a unit that stops the
   *     pipeline
   */
  int process(Stretch stretch, long maxBytes) {
    try {
      if (stretch instanceof Stretch.Turns turns && !turns.turns().get(0).repeatable()) {
        doAlone(stretch);
        return stretch.toExclusive();
      }
      try {
        long end =
            Math.min(stretch.toExclusive(), stretch.from() + Math.max(1, caution.unitsLeft()));
        int next = work(stretch.before((int) end), maxBytes, true);
        caution.did(next - stretch.from());
        if (caution.unitsLeft() == 0 || (room != null && room.changed())) {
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
      pulse.rest();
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
    if (room != null) {
      room.sealed(epoch);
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
      pulse.rest();
    }
  }

  /** Takes a savepoint: operators let go what they hold, and state is encoded. */
  private void save() throws StepFailure {
    Stretch last = lastWork();
    if (last != null) {
      pulse.begin(chain, last);
      pulse.at(last.toExclusive() - 1);
      try {
        chain.beforeCut();
      } catch (Exception e) {
        throw failure(0, StepFailure.UNKNOWN, e);
      }
      pulse.cursor.enter(StepFailure.UNKNOWN);
      try {
        if (state != null) {
          state.cache().save();
        }
      } catch (RuntimeException e) {
        throw failure(0, StepFailure.UNKNOWN, e);
      }
      chain.saved();
      clock.save();
      sink.save();
    }
    for (Stretch stretch : journal) {
      anySaved = true;
      if (stretch instanceof Run run) {
        onSaved.accept(run);
      }
    }
    restartJournal();
  }

  private void restartJournal() {
    journal = new ArrayList<>();
    journalBytes = 0;
    holding.epochEnded();
    caution.saved();
  }

  private @Nullable Stretch lastWork() {
    for (int i = journal.size() - 1; i >= 0; i--) {
      if (!journal.get(i).isEmpty()) {
        return journal.get(i);
      }
    }
    return null;
  }

  /** Whether it succeeds or not, the journal ends with what was tried. */
  private int work(Stretch stretch, long maxBytes, boolean mayYield) throws StepFailure {
    int place = journal.size();
    int index = stretch.from();
    if (!stretch.isEmpty()) {
      IntConsumer unit = unitsOf(stretch);
      BooleanSupplier interrupted = interruptionOf(stretch);
      int end = stretch.toExclusive();
      long cacheCeiling = cacheCeiling();
      sink.refreshClock();
      pulse.begin(chain, stretch);
      try {
        do {
          pulse.at(index);
          unit.accept(index);
          index++;
        } while (index < end
            && !(mayYield && (shouldYield(maxBytes, cacheCeiling) || interrupted.getAsBoolean())));
      } catch (Exception e) {
        note(stretch.before(index + 1));
        throw failure(place, index, e);
      }
    }
    Stretch done = stretch.before(index);
    note(done);
    if (!done.isEmpty()) {
      try {
        pulse.begin(chain, done);
        chain.endOfRun();
        holding.runEnded();
      } catch (Exception e) {
        throw failure(place, StepFailure.UNKNOWN, e);
      }
    }
    return index;
  }

  /** Returns what tells that other work must come before a stretch's next unit. */
  private BooleanSupplier interruptionOf(Stretch stretch) {
    if (stretch instanceof Stretch.Firings) {
      return () -> !alarms.due();
    }
    if (!alarms.strict() || !(stretch instanceof Run run)) {
      return () -> false;
    }
    Source source =
        verdicts.isRedrive(run.batch()) ? null : chain.source(run.batch().partition().topic());
    return () ->
        alarms.dueInEventTime()
            || alarms.stopInput()
            || (source != null && source.wantsLookAhead());
  }

  private IntConsumer unitsOf(Stretch stretch) {
    if (stretch instanceof Run run) {
      InputBatch batch = run.batch();
      if (verdicts.isRedrive(batch)) {
        return index -> verdicts.redrive(batch, index);
      }
      Source source = chain.source(batch.partition().topic());
      return index -> source.admit(batch, index);
    }
    if (stretch instanceof Stretch.Turns turns) {
      return index -> requireNonNull(room).take(turns.turns().get(index));
    }
    return stretch instanceof Stretch.Chore chore
        ? index -> chore.work().run()
        : index -> chain.fireNext();
  }

  /** An {@link Error} is never a record's fault, but where it struck is worth knowing. */
  private SemelException died(Error error) {
    Pulse.Spell spell = pulse.spell();
    Origin origin = spell == null ? null : spell.stretch.origin(pulse.index());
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
    return pulse.cursor.step() == StepFailure.UNKNOWN ? ENCODE : chain.nameOf(pulse.cursor.step());
  }

  private long cacheBytes() {
    return state == null ? 0 : state.cache().bytes();
  }

  private void note(Stretch stretch) {
    journal.add(stretch);
    journalBytes += stretch.bytes();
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
        place, index, pulse.cursor.step(), stepName(), alarms::describeLast, cause);
  }

  /** Gives every unit of the journal an outcome, and ends at a savepoint. */
  private void recover(StepFailure failure) {
    List<Stretch> all = undo(failure);
    List<Stretch> sound = new ArrayList<>(all.subList(0, failure.stretchIndex));
    List<Stretch> suspects = all.subList(failure.stretchIndex, all.size());
    Stretch first = suspects.get(0);
    if (failure.unitIndex > first.from()) {
      sound.add(first.before(failure.unitIndex));
    }
    try {
      long cacheBytes = cacheBytes();
      for (Stretch stretch : sound) {
        work(stretch, Long.MAX_VALUE, false);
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
    } else if (first instanceof Stretch.Firings) {
      // The clock has moved, so the replay may have left another entry due than the one that
      // failed.
      doAlone(first.slice(failure.unitIndex, failure.unitIndex + 1));
    } else {
      settle(first.slice(failure.unitIndex, failure.unitIndex + 1), failure);
    }
  }

  /** Does each unit between two savepoints, so that whatever fails is its own doing. */
  private void doAlone(Stretch stretch) {
    try {
      if (stretch.isEmpty()) {
        note(stretch);
      }
      save();
    } catch (StepFailure failure) {
      recover(failure);
    }
    long cacheBytes = cacheBytes();
    for (int index = stretch.from(); index < stretch.toExclusive(); index++) {
      // A unit that has failed since may have left other entries due than the journal has.
      while (stretch instanceof Run && alarms.dueBeforeNextRecord()) {
        doAlone(new Stretch.Firings(0, 1));
      }
      Stretch unit = stretch.slice(index, index + 1);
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
  private void settle(Stretch unit, StepFailure failure) {
    try {
      verdicts.pass(unit, failure);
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
  private List<Stretch> undo(StepFailure failure) {
    List<Stretch> undone = journal;
    restartJournal();
    caution.failed();
    chain.discard();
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
