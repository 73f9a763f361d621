package dev.semel.internal.task;

import dev.semel.Origin;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.operator.MarkService;
import dev.semel.internal.operator.PendingRecords;
import dev.semel.internal.operator.TimerService;
import dev.semel.internal.operator.Turn;
import dev.semel.internal.operator.Waiter;
import dev.semel.internal.plan.Chain;
import dev.semel.internal.watermark.InputClock;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Units of work that a task does in one go, and one entry of its journal. */
public sealed interface WorkBatch
    permits Run, WorkBatch.Firings, WorkBatch.Marks, WorkBatch.Turns, WorkBatch.Action {
  int from();

  int toExclusive();

  WorkBatch slice(int first, int endExclusive);

  /** Returns what does the unit at an index. */
  IntConsumer units();

  /** Returns what tells that other work must come before the next unit. */
  default BooleanSupplier interruption() {
    return () -> false;
  }

  /** Takes a unit that has failed in place of doing it. Returns null if it cannot wait. */
  default @Nullable Waiter detach(int index) {
    return null;
  }

  /** Hears that it can no longer be undone. */
  default void saved() {}

  default WorkBatch before(int index) {
    return slice(from(), index);
  }

  /** Returns roughly how much heap the journal holds by it. */
  default long bytes() {
    return 32;
  }

  /** Returns null unless the unit is a record. */
  default @Nullable Origin origin(int index) {
    return null;
  }

  default boolean isEmpty() {
    return from() == toExclusive();
  }

  /** Up to so many of the entries that are due. */
  record Firings(TimerService timers, Chain chain, int from, int toExclusive) implements WorkBatch {
    static Firings all(TimerService timers, Chain chain) {
      return new Firings(timers, chain, 0, Integer.MAX_VALUE);
    }

    @Override
    public Firings slice(int first, int endExclusive) {
      return new Firings(timers, chain, first, endExclusive);
    }

    @Override
    public IntConsumer units() {
      Runnable release = chain::endOfRun;
      return index -> timers.fireNext(release);
    }

    @Override
    public BooleanSupplier interruption() {
      return () -> !timers.due();
    }

    @Override
    public @Nullable Waiter detach(int index) {
      return timers.detachNext();
    }
  }

  /** Up to so many of the marked rows of tables. */
  record Marks(MarkService marks, int from, int toExclusive) implements WorkBatch {
    @Override
    public Marks slice(int first, int endExclusive) {
      return new Marks(marks, first, endExclusive);
    }

    @Override
    public IntConsumer units() {
      return index -> marks.computeNext();
    }

    @Override
    public BooleanSupplier interruption() {
      return () -> !marks.any();
    }

    @Override
    public @Nullable Waiter detach(int index) {
      return marks.detachNext();
    }
  }

  /** Pending records go on. */
  record Turns(PendingRecords pending, List<Turn> turns, int from, int toExclusive)
      implements WorkBatch {
    Turns(PendingRecords pending, List<Turn> turns) {
      this(pending, turns, 0, turns.size());
    }

    @Override
    public Turns slice(int first, int endExclusive) {
      return new Turns(pending, turns, first, endExclusive);
    }

    @Override
    public IntConsumer units() {
      return index -> pending.take(turns.get(index));
    }

    @Override
    public @Nullable Origin origin(int index) {
      return turns.get(index).waiter().pendingRecord.origin();
    }
  }

  /** One piece of work that is no record's, as when a source's event time moves by itself. */
  record Action(Runnable work) implements WorkBatch {
    static Action raising(InputClock input, TimeStatus to) {
      return new Action(() -> input.raise(to));
    }

    @Override
    public int from() {
      return 0;
    }

    @Override
    public int toExclusive() {
      return 1;
    }

    @Override
    public Action slice(int first, int endExclusive) {
      return this;
    }

    @Override
    public IntConsumer units() {
      return index -> work.run();
    }
  }
}
