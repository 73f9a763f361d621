package dev.semel.internal.move;

import java.util.function.Predicate;

/**
 * Stands for a state that the new tasks start without.
 *
 * @param work tells the entries that a drained task cannot have
 */
public record LeftBehind(Move move, Predicate<Entry> work) implements Mover {
  @Override
  public void move(Entry entry) {
    if (work.test(entry)) {
      throw move.undrained();
    }
  }

  @Override
  public void describe(Entry entry, Contents contents) {}
}
