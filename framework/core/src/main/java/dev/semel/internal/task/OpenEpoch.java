package dev.semel.internal.task;

import dev.semel.internal.model.Changes;
import dev.semel.internal.operator.PendingRecords;
import dev.semel.internal.state.StateCache;
import org.jspecify.annotations.Nullable;

/**
 * What one task has done since the last cut. All of a task's work goes through here, into the
 * {@link Journal}, and whatever fails goes to the {@link Recovery}.
 */
final class OpenEpoch {
  private final Journal journal;
  private final Recovery recovery;
  private final @Nullable PendingRecords pendingRecords;
  private final @Nullable StateCache cache;
  private final ProcessingProbe probe;

  OpenEpoch(Journal journal, TaskParts parts, ProcessingProbe probe) {
    this.journal = journal;
    this.recovery = new Recovery(journal, parts);
    this.pendingRecords = parts.context.pendingRecords();
    this.cache = parts.cache;
    this.probe = probe;
  }

  boolean isEmpty() {
    return journal.isEmpty();
  }

  long bytes() {
    return journal.bytes();
  }

  long cacheCeiling() {
    return journal.cacheCeiling();
  }

  boolean shouldYield(long maxBytes, long cacheCeiling) {
    return journal.shouldYield(maxBytes, cacheCeiling);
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
        saveOrRecover();
        recovery.oneByOne(work);
        return work.toExclusive();
      }
      return runOrRecover(work, maxBytes);
    } catch (Error e) {
      throw journal.died(e);
    } finally {
      probe.rest();
    }
  }

  private int runOrRecover(WorkBatch work, long maxBytes) {
    SavepointPolicy policy = journal.policy;
    try {
      long end = Math.min(work.toExclusive(), work.from() + Math.max(1, policy.unitsLeft()));
      int next = journal.run(work.before((int) end), maxBytes, true);
      policy.did(next - work.from());
      if (policy.unitsLeft() == 0 || (pendingRecords != null && pendingRecords.changed())) {
        journal.save();
      }
      return next;
    } catch (StepFailure failure) {
      int next = journal.lastTried();
      recovery.recover(failure);
      return next;
    }
  }

  /**
   * Ends the epoch, starts the next, and returns the changes. The outputs are in the sink.
   *
   * @throws BadRecordException as {@link #process} does; the epoch is then still open
   */
  Changes seal(long epoch) {
    savepoint();
    journal.epochEnded();
    return cache == null ? new Changes(0) : cache.seal(epoch);
  }

  /**
   * Takes a savepoint, and gives whatever fails in it an outcome.
   *
   * @throws BadRecordException as {@link #process} does
   */
  void savepoint() {
    try {
      saveOrRecover();
    } catch (Error e) {
      throw journal.died(e);
    } finally {
      probe.rest();
    }
  }

  private void saveOrRecover() {
    try {
      journal.save();
    } catch (StepFailure failure) {
      recovery.recover(failure);
    }
  }
}
