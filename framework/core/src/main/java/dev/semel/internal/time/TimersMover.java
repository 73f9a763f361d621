package dev.semel.internal.time;

import dev.semel.internal.move.Entry;
import dev.semel.internal.move.KeyedMover;
import dev.semel.internal.move.Move;

/** Moves the cells of {@link KeyedTimers}, and counts them for their timer queue. */
public final class TimersMover extends KeyedMover {
  private final long[] inEventTime;

  public TimersMover(Move move) {
    super(move);
    this.inEventTime = new long[move.tasks()];
  }

  @Override
  public void move(Entry entry) {
    super.move(entry);
    if (entry.slot() == KeyedTimers.IN_EVENT_TIME) {
      inEventTime[move.taskOf(entry.key())]++;
    }
  }

  /** Returns how many timers in event time a new task has got. */
  public long inEventTime(int task) {
    return inEventTime[task];
  }
}
