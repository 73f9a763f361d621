package dev.semel.internal.move;

/** Moves a state whose entries each belong to one record key, and mean the same in any task. */
public class KeyedMover implements Mover {
  protected final Move move;

  public KeyedMover(Move move) {
    this.move = move;
  }

  @Override
  public void move(Entry entry) {
    move.put(move.taskOf(entry.key()), entry);
  }

  @Override
  public void describe(Entry entry, Contents contents) {
    contents.add(entry.key(), entry.subkey(), entry.value());
  }
}
