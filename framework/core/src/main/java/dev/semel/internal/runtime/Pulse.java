package dev.semel.internal.runtime;

import dev.semel.internal.operator.Cursor;
import dev.semel.internal.plan.Chain;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * What the processing thread is doing, for other threads to see, and their way to ask it to look up
 * from a run. It costs a record one plain write and one plain read, and no look at the clock.
 */
final class Pulse {
  /** One stretch in user code. Each is a new object, so that a watcher can tell them apart. */
  static final class Spell {
    final Chain chain;
    final Stretch stretch;

    Spell(Chain chain, Stretch stretch) {
      this.chain = chain;
      this.stretch = stretch;
    }
  }

  final Cursor cursor = new Cursor();
  private final AtomicInteger index = new AtomicInteger();
  private volatile @Nullable Spell spell;
  private volatile boolean yieldWanted;

  void begin(Chain chain, Stretch stretch) {
    index.setOpaque(stretch.from());
    spell = new Spell(chain, stretch);
  }

  void at(int recordIndex) {
    index.setOpaque(recordIndex);
  }

  void rest() {
    spell = null;
  }

  @Nullable Spell spell() {
    return spell;
  }

  int index() {
    return index.getOpaque();
  }

  /** Asks for the current run to end after the record at hand. Any thread. */
  void requestYield() {
    yieldWanted = true;
  }

  boolean yieldWanted() {
    return yieldWanted;
  }

  void clearYield() {
    yieldWanted = false;
  }
}
