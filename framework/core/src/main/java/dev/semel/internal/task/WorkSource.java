package dev.semel.internal.task;

import dev.semel.internal.commit.Stamp;
import dev.semel.internal.loop.Loop;
import org.apache.kafka.common.TopicPartition;

/**
 * One kind of work that a task has: its inputs, redrives, retries and calls, timers, moves of time,
 * and clean-up. A task calls all of its sources alike, in the order of its list. A source changes
 * the task only through {@link OpenEpoch#process}, so that the change can be rolled back and
 * replayed. Processing thread only.
 */
interface WorkSource {
  /**
   * Reads what an earlier tenure left, unless it has. That may fail, so a constructor must not do
   * it. It precedes all other work.
   */
  default void open() {}

  /** Does what takes no epoch, and returns how many nanoseconds it may be left alone. */
  default long tend(long nowNanos, boolean mayCall) {
    return Loop.UNTIL_MAIL;
  }

  /** Returns whether it has work that needs no input; that of the wall clock only if asked. */
  default boolean ready(boolean onWallClockToo) {
    return false;
  }

  /** Does some of that work, and stops once the epoch has grown past {@code maxBytes}. */
  default void run(long maxBytes) {}

  /** Returns whether it will have work even if no record comes, which keeps a run from ending. */
  default boolean unfinished() {
    return false;
  }

  /** Does the work that it has put off until the cut. */
  default void beforeCut() {}

  /** Ends an epoch. Nothing can be undone any more, and it may still write records. */
  default void seal(Stamp epochStamp) {}

  /** Adds its fields to the stamp of one input, after {@link #seal}. */
  default Stamp stamp(Stamp stamp, TopicPartition input) {
    return stamp;
  }

  default void committed(long epoch) {}

  /** The tenure is over. */
  default void close() {}
}
