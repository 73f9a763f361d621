package dev.semel.internal.operator;

import dev.semel.internal.record.OutOfOrder;
import dev.semel.internal.record.RecordContext;
import org.jspecify.annotations.Nullable;

/**
 * The firing or the record that a step is making new records for. They inherit its position, and
 * its being behind.
 */
public final class Cause {
  private final int lane;
  private long position = Segment.NO_HOLD;
  private @Nullable OutOfOrder outOfOrder;
  private int redrivenAt = RecordContext.NOT_REDRIVEN;

  /** {@code lane} is the task's partition, as it is for the records that the task reads. */
  Cause(int lane) {
    this.lane = lane;
  }

  public void set(long newPosition, @Nullable OutOfOrder newOutOfOrder) {
    position = newPosition;
    outOfOrder = newOutOfOrder;
  }

  /** Moves on by a millisecond, for a firing whose results come just after it. */
  public void advance() {
    if (position != Segment.NO_HOLD) {
      position++;
    }
  }

  RecordContext mark(RecordContext record) {
    return record.inLane(lane).ofRedrive(redrivenAt).placed(position, outOfOrder);
  }

  /** Runs a step for a record, and then returns to what an earlier step was at. */
  public void during(RecordContext record, @Nullable Object value, Operator step) {
    long outerPosition = position;
    OutOfOrder outerOutOfOrder = outOfOrder;
    set(record.position(), null);
    step.accept(record, value);
    set(outerPosition, outerOutOfOrder);
  }

  /** Runs a step's work for a dead letter. Its results are as old as that. */
  public void duringRedrive(int step, Runnable work) {
    int outer = redrivenAt;
    redrivenAt = step;
    try {
      work.run();
    } finally {
      redrivenAt = outer;
    }
  }
}
