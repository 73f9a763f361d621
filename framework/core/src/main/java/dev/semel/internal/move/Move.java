package dev.semel.internal.move;

import dev.semel.SemelException;
import dev.semel.internal.model.Partitioning;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One state's way from the old task at hand to the new tasks. */
public interface Move {
  /** Returns how many tasks the stage will have. */
  int tasks();

  int oldTask();

  default int taskOf(byte[] recordKey) {
    return Partitioning.of(recordKey, tasks());
  }

  /** Returns the new tasks that may get keys of the old one, and so go on from its time. */
  IntStream heirs();

  /** Writes an entry of a new task. Each may be written only once. */
  void put(int task, Entry entry);

  /** Keeps an entry on disk until the end of the rescale. */
  void note(Entry entry);

  /** Returns the value of a note. */
  byte @Nullable [] noted(byte[] key, byte[] subkey);

  /** Visits the notes in order. */
  void forEachNote(Consumer<Entry> visitor);

  /** Returns the refusal for a state that has work left. */
  SemelException undrained();
}
