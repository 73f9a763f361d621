package dev.semel.internal.runtime;

import dev.semel.BadRecordException;
import dev.semel.Origin;
import dev.semel.SemelException;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.Fault;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.operator.Alarms;
import dev.semel.internal.operator.Holding;
import dev.semel.internal.operator.Source;
import dev.semel.internal.operator.TaskClock;
import dev.semel.internal.operator.Workshop;
import dev.semel.internal.plan.Chain;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.state.TaskState;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What one task has done since the last cut, and the means to take one record out of it again.
 *
 * <p>The fast path keeps no undo log, only a journal of the stretches that it did. When a step
 * fails, the whole epoch is undone and the journal is replayed up to the bad record or firing. If
 * that is not known, because a batch or the cut failed, the suspects are replayed one by one.
 */
final class OpenEpoch {
  private static final String CUT = "encode state";

  /** The cache is trimmed only between stretches, so one that reads much must end early. */
  private static final long MAX_CACHE_GROWTH_BYTES = 1 << 20;

  /** The epoch's changes, and the runs of input that it took. Its outputs are in the sink. */
  record Contents(List<Run> runs, Changes changes) {}

  private final Chain chain;
  private final Alarms alarms;
  private final TaskClock clock;
  private final @Nullable TaskState state;
  private final TaskSink sink;
  private final Pulse pulse;
  private final Holding holding;
  private final BooleanSupplier abandoned;
  private List<Stretch> journal = new ArrayList<>();
  private long journalBytes;

  /** {@code abandoned} tells whether the worker has ended, so that a replay would be in vain. */
  OpenEpoch(
      Stage stage,
      Workshop shop,
      @Nullable TaskState state,
      TaskSink sink,
      Pulse pulse,
      Holding holding,
      BooleanSupplier abandoned) {
    this.chain = new Chain(stage, shop);
    this.alarms = shop.alarms;
    this.clock = shop.clock;
    this.state = state;
    this.sink = sink;
    this.pulse = pulse;
    this.holding = holding;
    this.abandoned = abandoned;
  }

  boolean isEmpty() {
    return journal.isEmpty();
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
   * Does a stretch, or a start of it if the pulse asks or the epoch grows past {@code maxBytes}.
   * Returns the index of the first unit that is left.
   *
   * @throws BadRecordException once the epoch holds all that came before the bad record
   */
  int process(Stretch stretch, long maxBytes) {
    try {
      return work(stretch, maxBytes, true);
    } catch (StepFailure failure) {
      throw recover(failure);
    } catch (Error e) {
      throw died(e);
    } finally {
      pulse.rest();
    }
  }

  /**
   * Ends the epoch, and starts the next.
   *
   * @throws BadRecordException as {@link #process} does; the epoch is then still open
   */
  Contents seal(long epoch) {
    Changes changes = new Changes(0);
    Stretch last = lastWork();
    try {
      if (last != null) {
        pulse.begin(chain, last);
        pulse.at(last.toExclusive() - 1);
        changes = cut(epoch);
      }
    } catch (StepFailure failure) {
      throw recover(failure);
    } catch (Error e) {
      throw died(e);
    } finally {
      pulse.rest();
    }
    holding.epochEnded();
    List<Run> runs = journal.stream().filter(Run.class::isInstance).map(Run.class::cast).toList();
    journal = new ArrayList<>();
    journalBytes = 0;
    return new Contents(runs, changes);
  }

  private Changes cut(long epoch) throws StepFailure {
    try {
      chain.beforeCut();
    } catch (Exception e) {
      throw failure(0, StepFailure.UNKNOWN, e);
    }
    try {
      return state == null ? new Changes(0) : state.cache().seal(epoch);
    } catch (Fault e) {
      throw e;
    } catch (RuntimeException e) {
      throw new StepFailure(0, StepFailure.UNKNOWN, CUT, alarms.describeLast(), e);
    }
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
      boolean firing = stretch instanceof Stretch.Firings;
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
            && !(mayYield
                && (shouldYield(maxBytes, cacheCeiling)
                    || (firing ? !alarms.due() : alarms.dueBeforeNextRecord()))));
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

  private IntConsumer unitsOf(Stretch stretch) {
    if (stretch instanceof Run run) {
      InputBatch batch = run.batch();
      Source source = chain.source(batch.partition().topic());
      return index -> source.feed(batch, index);
    }
    return stretch instanceof Stretch.Raise raise
        ? index -> raise.input().raise(raise.to())
        : index -> chain.fireNext();
  }

  /** An {@link Error} is never a record's fault, but where it struck is worth knowing. */
  private SemelException died(Error error) {
    Pulse.Spell spell = pulse.spell();
    Origin origin = spell == null ? null : spell.stretch.origin(pulse.index());
    return new SemelException(
        "The step '%s' died of %s, %s is not committed."
            .formatted(
                chain.nameOf(pulse.cursor.step()),
                error,
                origin == null
                    ? "in a timer or window. Its work"
                    : "at or after the record at " + origin + ". That record"),
        error);
  }

  private long cacheBytes() {
    return state == null ? 0 : state.cache().bytes();
  }

  private void note(Stretch stretch) {
    journal.add(stretch);
    journalBytes += stretch.bytes();
  }

  private StepFailure failure(int place, int index, Exception cause) {
    if (cause instanceof Fault fault) {
      throw fault;
    }
    if (state != null) {
      state.cache().checkHealthy();
    }
    return new StepFailure(
        place, index, chain.nameOf(pulse.cursor.step()), alarms.describeLast(), cause);
  }

  /**
   * Leaves the epoch with only what came before the bad unit, and returns the report of it. User
   * code need not fail the same way twice, so a replay may fail earlier; each round shortens the
   * journal or finds a unit, and so this ends.
   */
  private BadRecordException recover(StepFailure first) {
    StepFailure failure = first;
    while (true) {
      List<Stretch> stretches = journal;
      undo();
      if (abandoned.getAsBoolean()) {
        throw new SemelException("The worker has ended.", failure.getCause());
      }
      try {
        List<Stretch> earlier = stretches.subList(0, failure.stretchIndex);
        List<Stretch> suspects = stretches.subList(failure.stretchIndex, stretches.size());
        replay(earlier);
        if (failure.unitIndex != StepFailure.UNKNOWN) {
          Stretch bad = suspects.get(0);
          if (failure.unitIndex > bad.from()) {
            replay(List.of(bad.before(failure.unitIndex)));
          }
          return failure.at(bad.origin(failure.unitIndex));
        }
        replayOneByOne(suspects);
        undo();
        replay(earlier);
        Stretch start = suspects.stream().filter(one -> !one.isEmpty()).findFirst().orElseThrow();
        return failure.from(start.origin(start.from()));
      } catch (StepFailure next) {
        failure = next;
      }
    }
  }

  private void replay(List<Stretch> stretches) throws StepFailure {
    long cacheBytes = cacheBytes();
    for (Stretch stretch : stretches) {
      work(stretch, Long.MAX_VALUE, false);
      if (state != null) {
        state.cache().shrinkTo(cacheBytes);
      }
    }
  }

  /** After each unit, does all that a batch or a cut would do with it later. */
  private void replayOneByOne(List<Stretch> stretches) throws StepFailure {
    if (state != null) {
      state.cache().checkAfterEachStep();
    }
    for (Stretch stretch : stretches) {
      int place = journal.size();
      note(stretch);
      IntConsumer unit = unitsOf(stretch);
      pulse.begin(chain, stretch);
      for (int index = stretch.from(); index < stretch.toExclusive(); index++) {
        pulse.at(index);
        try {
          unit.accept(index);
          chain.endOfRun();
          chain.beforeCut();
          if (state != null) {
            state.cache().stepEnded(); // For the built-in steps, which use no scope.
          }
        } catch (Exception e) {
          throw failure(place, index, e);
        }
      }
    }
  }

  private void undo() {
    journal = new ArrayList<>();
    journalBytes = 0;
    chain.discard();
    clock.rollBack();
    holding.epochEnded();
    sink.take();
    if (state != null) {
      state.scope().reset();
      state.cache().rollBack();
    }
  }
}
