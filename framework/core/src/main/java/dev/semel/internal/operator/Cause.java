package dev.semel.internal.operator;

import org.jspecify.annotations.Nullable;

/**
 * The firing or the record that a step is making new items for. They inherit its position, and its
 * being behind.
 */
public final class Cause {
  private final int lane;
  private long position = Segment.NO_HOLD;
  private @Nullable Straggler straggler;

  /** {@code lane} is the task's partition, as it is for the records that the task reads. */
  Cause(int lane) {
    this.lane = lane;
  }

  public void set(long newPosition, @Nullable Straggler newStraggler) {
    position = newPosition;
    straggler = newStraggler;
  }

  /** Moves on by a millisecond, for a firing whose results come just after it. */
  public void advance() {
    if (position != Segment.NO_HOLD) {
      position++;
    }
  }

  Item mark(Item item) {
    return item.inLane(lane).placed(position, straggler);
  }

  /** Runs a step for an item, and then returns to what an earlier step was at. */
  public void during(Item item, @Nullable Object value, Operator step) {
    long outerPosition = position;
    Straggler outerStraggler = straggler;
    set(item.position(), null);
    step.accept(item, value);
    set(outerPosition, outerStraggler);
  }
}
