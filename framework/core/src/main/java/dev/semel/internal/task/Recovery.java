package dev.semel.internal.task;

import dev.semel.BadRecordException;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.state.StateCache;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the unit of work that has failed, and keeps all the others.
 *
 * <p>A failure goes one way. The task rolls back to its last savepoint, and replays the {@link
 * Journal} up to the bad unit. If that unit is not known, because a batch or a savepoint failed, it
 * is found by halving the suspects. The bad unit then goes to the {@link FailureHandler}.
 */
final class Recovery {
  private final Journal journal;
  private final FailureHandler failures;
  private final WorkBatch.Firings firings;
  private final @Nullable StateCache cache;

  Recovery(Journal journal, TaskParts parts) {
    this.journal = journal;
    this.failures = parts.failures;
    this.firings = parts.firings;
    this.cache = parts.cache;
  }

  /** Gives every unit of the journal an outcome, and ends at a savepoint. */
  void recover(StepFailure failure) {
    List<WorkBatch> all = journal.rollBack(failure);
    List<WorkBatch> sound = new ArrayList<>(all.subList(0, failure.batchIndex));
    List<WorkBatch> suspects = all.subList(failure.batchIndex, all.size());
    WorkBatch first = suspects.get(0);
    if (failure.unitIndex > first.from()) {
      sound.add(first.before(failure.unitIndex));
    }
    if (!replay(sound, work -> false)) {
      byHalving(all);
    } else if (failure.unitIndex == StepFailure.UNKNOWN) {
      byHalving(suspects);
    } else if (first instanceof WorkBatch.Firings || first instanceof WorkBatch.Marks) {
      // The clock has moved, and the savepoint may have released records. So another entry or mark
      // may be next than the one that failed.
      oneByOne(first.slice(failure.unitIndex, failure.unitIndex + 1));
    } else {
      settle(first.slice(failure.unitIndex, failure.unitIndex + 1), failure);
    }
  }

  /**
   * Returns false, and keeps none of the work, if it fails this time. Only a savepoint shows some
   * failures, and user code need not do the same twice.
   *
   * @param firingFirst whether a firing must come before some work
   */
  private boolean replay(List<WorkBatch> batches, Predicate<WorkBatch> firingFirst) {
    try {
      long cacheBytes = journal.cacheBytes();
      for (WorkBatch work : batches) {
        while (firingFirst.test(work)) {
          journal.run(firings.before(1), Long.MAX_VALUE, false);
        }
        journal.run(work, Long.MAX_VALUE, false);
        shrinkCacheTo(cacheBytes);
      }
      journal.save();
      return true;
    } catch (StepFailure failure) {
      journal.rollBack(failure);
      return false;
    }
  }

  /**
   * Does the suspects a stretch at a time, with a savepoint after each. A stretch that fails is
   * undone and halved, down to one unit, whose own doing the failure then is. One that passes is
   * followed by a longer one. A savepoint may encode a large value, so there must be few.
   */
  private void byHalving(List<WorkBatch> suspects) {
    List<WorkBatch> units = suspects.stream().flatMap(Recovery::unitsOf).toList();
    int length = Math.max(1, units.size() / 2);
    // Until then, the unit that failed the last stretch is still to come.
    int suspectUntil = units.size();
    for (int done = 0; done < units.size(); ) {
      List<WorkBatch> stretch = units.subList(done, Math.min(units.size(), done + length));
      if (stretch.size() == 1) {
        oneByOne(stretch.get(0));
      } else if (!replay(stretch, this::mustFireBefore)) {
        suspectUntil = done + stretch.size();
        length = stretch.size() / 2;
        continue;
      }
      done += stretch.size();
      length = done < suspectUntil ? Math.max(1, (suspectUntil - done) / 2) : 2 * stretch.size();
    }
  }

  /** An empty batch counts as one, since it still moves its input's position. */
  private static Stream<WorkBatch> unitsOf(WorkBatch work) {
    return work.isEmpty()
        ? Stream.of(work)
        : IntStream.range(work.from(), work.toExclusive())
            .mapToObj(index -> work.slice(index, index + 1));
  }

  /** A unit that has failed since may have left other entries due than the journal has. */
  private boolean mustFireBefore(WorkBatch work) {
    return work instanceof Run && !work.isEmpty() && firings.timers().dueBeforeNextRecord();
  }

  /**
   * Does each unit between two savepoints, so that whatever fails is its own doing. Only at a
   * savepoint.
   */
  void oneByOne(WorkBatch work) {
    if (work.isEmpty()) {
      alone(work); // It still moves its input's position.
    }
    long cacheBytes = journal.cacheBytes();
    for (int index = work.from(); index < work.toExclusive(); index++) {
      while (mustFireBefore(work)) {
        oneByOne(firings.before(1));
      }
      if (cache != null) {
        cache.checkAfterEachStep();
      }
      alone(work.slice(index, index + 1));
      shrinkCacheTo(cacheBytes);
    }
  }

  private void alone(WorkBatch unit) {
    try {
      journal.run(unit, Long.MAX_VALUE, false);
      journal.save();
    } catch (StepFailure failure) {
      journal.rollBack(failure);
      settle(unit, failure);
    }
  }

  /** Has the policy applied to a unit that failed, at a savepoint just before it. */
  private void settle(WorkBatch unit, StepFailure failure) {
    try {
      failures.handle(unit, failure);
      journal.note(unit);
      journal.save();
    } catch (BadRecordException stop) {
      journal.rollBack(failure);
      throw stop;
    } catch (StepFailure | Rejection e) {
      journal.rollBack(failure);
      BadRecordException stop =
          failure.beyondItsPolicy(
              unit.origin(unit.from()),
              e instanceof StepFailure second ? second.reason() : String.valueOf(e.getMessage()));
      stop.addSuppressed(e);
      throw stop;
    }
  }

  private void shrinkCacheTo(long bytes) {
    if (cache != null) {
      cache.shrinkTo(bytes);
    }
  }
}
