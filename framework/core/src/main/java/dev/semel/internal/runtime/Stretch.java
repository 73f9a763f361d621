package dev.semel.internal.runtime;

import dev.semel.Origin;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.operator.TaskClock;
import org.jspecify.annotations.Nullable;

/** Units of work that a task does in one go, and one entry of its epoch's journal. */
sealed interface Stretch permits Run, Stretch.Firings, Stretch.Raise {
  int from();

  int toExclusive();

  Stretch before(int index);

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
  record Firings(int toExclusive) implements Stretch {
    @Override
    public int from() {
      return 0;
    }

    @Override
    public Firings before(int index) {
      return new Firings(index);
    }
  }

  /** A source's event time moves with no record. */
  record Raise(TaskClock.Input input, TimeStatus to) implements Stretch {
    @Override
    public int from() {
      return 0;
    }

    @Override
    public int toExclusive() {
      return 1;
    }

    @Override
    public Raise before(int index) {
      return this;
    }
  }
}
