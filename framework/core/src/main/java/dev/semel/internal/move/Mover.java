package dev.semel.internal.move;

import org.jspecify.annotations.Nullable;

/**
 * Takes one state from a stage's old tasks to its new ones. It gets the old tasks in turn, and the
 * entries of each in order. It runs none of the author's code.
 */
public interface Mover {
  /** Hears what a state holds, whatever entries that is stored in. */
  @FunctionalInterface
  interface Contents {
    /** {@code key} is the record key whose task must have it, or null if that cannot be told. */
    void add(byte @Nullable [] key, byte[]... parts);
  }

  void move(Entry entry);

  /** Follows an old task's last entry. */
  default void endOfTask() {}

  /** Follows the last old task, and writes what a new task has only one of. */
  default void finish() {}

  /**
   * Tells what an entry holds that must be the same after the move: not the numbers that a task
   * gives out, nor how things are packed. The copy is checked by that, so it uses nothing that
   * {@link #move} has noted.
   */
  void describe(Entry entry, Contents contents);
}
