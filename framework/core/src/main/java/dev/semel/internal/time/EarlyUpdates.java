package dev.semel.internal.time;

import dev.semel.internal.operator.Cursor;
import dev.semel.internal.operator.Holding;
import dev.semel.internal.operator.Wiring;
import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.ObjLongConsumer;

/** The windows that the open epoch has changed, each to give one early result at the cut. */
final class EarlyUpdates {
  private record Window(ByteBuffer key, long place) {}

  private final Holding.Limit limit;
  private final Cursor cursor;
  private Set<Window> changed = new LinkedHashSet<>();

  EarlyUpdates(Wiring wiring) {
    this.limit = wiring.holding().new Limit(true);
    this.cursor = wiring.cursor();
  }

  /** Returns whether the window was not noted yet. */
  boolean note(byte[] key, long place) {
    boolean added = changed.add(new Window(ByteBuffer.wrap(key), place));
    limit.holds(changed.size());
    return added;
  }

  @SuppressWarnings("ByteBufferBackingArray") // Each wraps a whole array.
  void release(ObjLongConsumer<byte[]> emit) {
    Set<Window> windows = changed;
    if (!windows.isEmpty()) {
      discard();
      limit.release(
          windows.size(),
          () ->
              windows.forEach(
                  window -> {
                    cursor.release();
                    emit.accept(window.key.array(), window.place);
                  }));
    }
  }

  void discard() {
    changed = new LinkedHashSet<>();
  }
}
