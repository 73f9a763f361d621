package dev.semel.internal.runtime;

import dev.semel.BadRecordException;
import dev.semel.SemelException;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.Fault;
import dev.semel.internal.model.Outputs;
import dev.semel.internal.operator.Holding;
import dev.semel.internal.operator.Source;
import dev.semel.internal.plan.Chain;
import dev.semel.internal.state.TaskState;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What one task has done since the last cut, and the means to take one record out of it again.
 *
 * <p>The fast path keeps no undo log, only a journal of the runs that it took. When a step fails,
 * the whole epoch is undone and the journal is replayed up to the bad record. If the record is not
 * known, because a batch or the cut failed, the suspects are replayed one by one to find it.
 */
final class OpenEpoch {
  private static final String CUT = "encode state";

  /** The cache is trimmed only between runs, so a run that reads much must end early. */
  private static final long MAX_CACHE_GROWTH_BYTES = 1 << 20;

  /** The epoch's results, and the runs that they came from. */
  record Contents(List<Run> runs, Outputs outputs, Changes changes) {}

  private final Chain chain;
  private final @Nullable TaskState state;
  private final TaskSink sink;
  private final Pulse pulse;
  private final Holding holding;
  private final BooleanSupplier abandoned;
  private List<Run> journal = new ArrayList<>();
  private long journalBytes;

  /** {@code abandoned} tells whether the worker has ended, so that a replay would be in vain. */
  OpenEpoch(
      Chain chain,
      @Nullable TaskState state,
      TaskSink sink,
      Pulse pulse,
      Holding holding,
      BooleanSupplier abandoned) {
    this.chain = chain;
    this.state = state;
    this.sink = sink;
    this.pulse = pulse;
    this.holding = holding;
    this.abandoned = abandoned;
  }

  List<Run> runs() {
    return journal;
  }

  long bytes() {
    return journalBytes + sink.bytes() + (state == null ? 0 : state.cache().touchedBytes());
  }

  /**
   * Processes a run, or a start of it if the pulse asks or the epoch grows past {@code maxBytes}.
   * Returns the part that was done.
   *
   * @throws BadRecordException once the epoch holds all that came before the bad record
   */
  Run process(Run run, long maxBytes) {
    try {
      return feed(run, maxBytes, true);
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
    Run last = lastRecords();
    try {
      if (last != null) {
        pulse.begin(chain, new Run(last.batch(), last.toExclusive() - 1, last.toExclusive()));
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
    Contents contents = new Contents(journal, sink.take(), changes);
    journal = new ArrayList<>();
    journalBytes = 0;
    return contents;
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
      throw new StepFailure(0, StepFailure.UNKNOWN, CUT, e);
    }
  }

  private @Nullable Run lastRecords() {
    for (int i = journal.size() - 1; i >= 0; i--) {
      if (!journal.get(i).isEmpty()) {
        return journal.get(i);
      }
    }
    return null;
  }

  /** Whether it succeeds or not, the journal ends with what was tried. */
  private Run feed(Run run, long maxBytes, boolean mayYield) throws StepFailure {
    int runIndex = journal.size();
    int index = run.from();
    if (!run.isEmpty()) {
      Source source = chain.source(run.batch().partition().topic());
      long maxCacheBytes = cacheBytes() + MAX_CACHE_GROWTH_BYTES;
      sink.refreshClock();
      pulse.begin(chain, run);
      try {
        do {
          pulse.at(index);
          source.feed(run.batch(), index);
          index++;
        } while (index < run.toExclusive()
            && !(mayYield
                && (pulse.yieldWanted()
                    || holding.endOfRunWanted()
                    || bytes() > maxBytes
                    || cacheBytes() > maxCacheBytes)));
      } catch (Exception e) {
        note(run.before(index + 1));
        throw failure(runIndex, index, e);
      }
    }
    Run done = run.before(index);
    note(done);
    if (!done.isEmpty()) {
      try {
        pulse.begin(chain, done);
        chain.endOfRun();
        holding.runEnded();
      } catch (Exception e) {
        throw failure(runIndex, StepFailure.UNKNOWN, e);
      }
    }
    return done;
  }

  /** An {@link Error} is never a record's fault, but where it struck is worth knowing. */
  private SemelException died(Error error) {
    Pulse.Spell spell = pulse.spell();
    return new SemelException(
        "The step '%s' died of %s, at or after the record at %s. That record is not committed."
            .formatted(
                chain.nameOf(pulse.cursor.step()),
                error,
                spell == null ? "the start" : spell.run.origin(pulse.index())),
        error);
  }

  private long cacheBytes() {
    return state == null ? 0 : state.cache().bytes();
  }

  private void note(Run run) {
    journal.add(run);
    journalBytes += run.bytes();
  }

  private StepFailure failure(int runIndex, int recordIndex, Exception cause) {
    if (cause instanceof Fault fault) {
      throw fault;
    }
    if (state != null) {
      state.cache().checkHealthy();
    }
    return new StepFailure(runIndex, recordIndex, chain.nameOf(pulse.cursor.step()), cause);
  }

  /**
   * Leaves the epoch with only what came before the bad record, and returns the report of it. User
   * code need not fail the same way twice, so a replay may fail earlier; each round shortens the
   * journal or finds a record, and so this ends.
   */
  private BadRecordException recover(StepFailure first) {
    StepFailure failure = first;
    while (true) {
      List<Run> runs = journal;
      undo();
      if (abandoned.getAsBoolean()) {
        throw new SemelException("The worker has ended.", failure.getCause());
      }
      try {
        List<Run> earlier = runs.subList(0, failure.runIndex);
        List<Run> suspects = runs.subList(failure.runIndex, runs.size());
        replay(earlier);
        if (failure.recordIndex != StepFailure.UNKNOWN) {
          Run bad = suspects.get(0);
          if (failure.recordIndex > bad.from()) {
            replay(List.of(bad.before(failure.recordIndex)));
          }
          return failure.at(bad.origin(failure.recordIndex));
        }
        replayOneByOne(suspects);
        undo();
        replay(earlier);
        Run start = suspects.stream().filter(run -> !run.isEmpty()).findFirst().orElseThrow();
        return failure.from(start.origin(start.from()));
      } catch (StepFailure next) {
        failure = next;
      }
    }
  }

  private void replay(List<Run> runs) throws StepFailure {
    long cacheBytes = cacheBytes();
    for (Run run : runs) {
      feed(run, Long.MAX_VALUE, false);
      if (state != null) {
        state.cache().shrinkTo(cacheBytes);
      }
    }
  }

  /** After each record, does all that a batch or a cut would do with it later. */
  private void replayOneByOne(List<Run> runs) throws StepFailure {
    if (state != null) {
      state.cache().checkAfterEachStep();
    }
    for (Run run : runs) {
      int runIndex = journal.size();
      note(run);
      Source source = chain.source(run.batch().partition().topic());
      pulse.begin(chain, run);
      for (int index = run.from(); index < run.toExclusive(); index++) {
        pulse.at(index);
        try {
          source.feed(run.batch(), index);
          chain.endOfRun();
          chain.beforeCut();
        } catch (Exception e) {
          throw failure(runIndex, index, e);
        }
      }
    }
  }

  private void undo() {
    journal = new ArrayList<>();
    journalBytes = 0;
    chain.discard();
    holding.epochEnded();
    sink.take();
    if (state != null) {
      state.scope().reset();
      state.cache().rollBack();
    }
  }
}
