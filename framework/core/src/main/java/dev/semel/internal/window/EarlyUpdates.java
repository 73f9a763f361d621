package dev.semel.internal.window;

import dev.semel.internal.operator.BufferLimiter;
import dev.semel.internal.operator.OperatorContext;
import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.ObjLongConsumer;

/** The windows that the open epoch has changed, each to give one early result at the cut. */
final class EarlyUpdates {
  private record Window(ByteBuffer key, long place) {}

  private final BufferLimiter.Limit limit;
  private Set<Window> changed = new LinkedHashSet<>();

  EarlyUpdates(OperatorContext context) {
    this.limit = context.limiter().new Limit(true);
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
      clear();
      limit.release(
          windows.size(),
          () -> windows.forEach(window -> emit.accept(window.key.array(), window.place)));
    }
  }

  void clear() {
    changed = new LinkedHashSet<>();
  }
}
