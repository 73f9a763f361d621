package dev.semel.internal.task;

import dev.semel.Origin;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.operator.Turn;
import dev.semel.internal.watermark.InputClock;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Units of work that a task does in one go, and one entry of its journal. */
public sealed interface WorkBatch
    permits Run, WorkBatch.Firings, WorkBatch.Turns, WorkBatch.Action {
  int from();

  int toExclusive();

  WorkBatch slice(int first, int endExclusive);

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
  record Firings(int from, int toExclusive) implements WorkBatch {
    static final Firings ALL = new Firings(0, Integer.MAX_VALUE);

    @Override
    public Firings slice(int first, int endExclusive) {
      return new Firings(first, endExclusive);
    }
  }

  /** Pending records go on. */
  record Turns(List<Turn> turns, int from, int toExclusive) implements WorkBatch {
    Turns(List<Turn> turns) {
      this(turns, 0, turns.size());
    }

    @Override
    public Turns slice(int first, int endExclusive) {
      return new Turns(turns, first, endExclusive);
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
  }
}
