package dev.semel.internal.worker;

/**
 * A worker's place in its group, as of its last poll.
 *
 * @param member whether it has joined, and is not leaving
 * @param empty whether it has no task
 * @param promised whether tasks are on their way to it. Only the classic protocol says so
 */
public record Standing(boolean member, boolean empty, boolean promised) {
  static final Standing OUTSIDE = new Standing(false, true, false);
}
