package dev.semel.internal.task;

import dev.semel.Origin;
import dev.semel.SemelException;
import dev.semel.internal.model.CauseChain;
import dev.semel.internal.model.Fault;
import dev.semel.internal.model.SavepointParticipant;
import dev.semel.internal.operator.BufferLimiter;
import dev.semel.internal.operator.SizeGuard;
import dev.semel.internal.operator.TimerService;
import dev.semel.internal.plan.Chain;
import dev.semel.internal.state.StateCache;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Does a task's work, and remembers it since the last savepoint so that it can be done again. It
 * takes savepoints and returns to them by calling each {@link SavepointParticipant} in turn.
 */
final class Journal {
  private static final String ENCODE = "encode state";

  /** The cache is trimmed only between batches of work, so one that reads much must end early. */
  private static final long MAX_CACHE_GROWTH_BYTES = 1 << 20;

  final SavepointPolicy policy = new SavepointPolicy();
  private final List<SavepointParticipant> participants;
  private final Chain chain;
  private final TimerService timers;
  private final @Nullable StateCache cache;
  private final TaskSink sink;
  private final ProcessingProbe probe;
  private final BufferLimiter limiter;
  private final SizeGuard sizes;
  private final BooleanSupplier abandoned;

  private List<WorkBatch> entries = new ArrayList<>();
  private long entryBytes;
  private boolean anySaved;

  /** {@code abandoned} tells whether the worker has ended, so that a replay would be in vain. */
  Journal(
      TaskParts parts,
      List<SavepointParticipant> participants,
      ProcessingProbe probe,
      BooleanSupplier abandoned) {
    this.participants = participants;
    this.chain = parts.chain;
    this.timers = parts.context.timers;
    this.cache = parts.cache;
    this.sink = parts.sink;
    this.limiter = parts.limiter;
    this.sizes = parts.sizes;
    this.probe = probe;
    this.abandoned = abandoned;
  }

  /** Returns whether nothing has been done since {@link #epochEnded}. */
  boolean isEmpty() {
    return entries.isEmpty() && !anySaved;
  }

  void epochEnded() {
    anySaved = false;
  }

  long bytes() {
    return entryBytes + sink.bytes() + (cache == null ? 0 : cache.touchedBytes());
  }

  long cacheBytes() {
    return cache == null ? 0 : cache.bytes();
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
   * Does a batch, or a start of it if it {@code mayYield}, and returns the index of the first unit
   * that is left. Whether it succeeds or not, the journal ends with what was tried.
   */
  int run(WorkBatch work, long maxBytes, boolean mayYield) throws StepFailure {
    int place = entries.size();
    int index = work.from();
    if (!work.isEmpty()) {
      IntConsumer unit = work.units();
      BooleanSupplier interrupted = work.interruption();
      int end = work.toExclusive();
      long cacheCeiling = cacheCeiling();
      // The journal counts the work only once it is done, and so not yet.
      long bytesPerUnit = work.bytes() / (end - index);
      long bytesLeft = maxBytes;
      sink.refreshClock();
      probe.begin(chain, work);
      try {
        do {
          probe.at(index);
          sizes.beginUnit();
          unit.accept(index);
          sizes.check();
          index++;
          bytesLeft -= bytesPerUnit;
        } while (index < end
            && !(mayYield && (shouldYield(bytesLeft, cacheCeiling) || interrupted.getAsBoolean())));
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
        sizes.beginUnit();
        chain.endOfRun();
        limiter.runEnded();
      } catch (Exception e) {
        throw failure(place, StepFailure.UNKNOWN, e);
      }
    }
    return index;
  }

  /** Adds work that has been done in another way. */
  void note(WorkBatch work) {
    entries.add(work);
    entryBytes += work.bytes();
  }

  /** Returns the index after the last unit that was tried. */
  int lastTried() {
    return entries.get(entries.size() - 1).toExclusive();
  }

  /** Takes a savepoint. */
  void save() throws StepFailure {
    WorkBatch last = lastWork();
    if (last != null) {
      probe.begin(chain, last);
      probe.at(last.toExclusive() - 1);
      sizes.beginUnit();
      try {
        for (SavepointParticipant participant : participants) {
          probe.currentStep.enter(StepFailure.UNKNOWN);
          participant.beforeSavepoint();
        }
      } catch (Exception e) {
        throw failure(0, StepFailure.UNKNOWN, e);
      }
      participants.forEach(SavepointParticipant::saved);
    }
    anySaved |= !entries.isEmpty();
    entries.forEach(WorkBatch::saved);
    restart();
  }

  /** Returns to the last savepoint, and returns the work that was done since. */
  List<WorkBatch> rollBack(StepFailure failure) {
    List<WorkBatch> undone = entries;
    restart();
    policy.failed();
    participants.forEach(SavepointParticipant::rollBack);
    if (abandoned.getAsBoolean()) {
      throw new SemelException("The worker has ended.", failure.getCause());
    }
    return undone;
  }

  private void restart() {
    entries = new ArrayList<>();
    entryBytes = 0;
    sizes.beginUnit();
    limiter.savepointReached();
    policy.saved();
  }

  private @Nullable WorkBatch lastWork() {
    for (int i = entries.size() - 1; i >= 0; i--) {
      if (!entries.get(i).isEmpty()) {
        return entries.get(i);
      }
    }
    return null;
  }

  /** An {@link Error} is never a record's fault, but where it struck is worth knowing. */
  SemelException died(Error error) {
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
    if (cache != null) {
      cache.checkHealthy();
    }
    Supplier<String> subject =
        lastWork() instanceof WorkBatch.Marks rows
            ? rows.marks()::describeLast
            : timers::describeLast;
    return new StepFailure(place, index, probe.currentStep.step(), stepName(), subject, cause);
  }
}
