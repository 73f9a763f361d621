package dev.semel.internal.window;

import dev.semel.internal.operator.BufferLimiter;
import dev.semel.internal.operator.OperatorContext;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;

/** Where the open epoch has changed each key's windows, which give an early result at the cut. */
final class EarlyUpdates {
  private final BufferLimiter.Limit limit;
  private Map<ByteBuffer, Set<Long>> changed = new LinkedHashMap<>();
  private int places;

  EarlyUpdates(OperatorContext context) {
    this.limit = context.limiter().new Limit(true);
  }

  /** Notes a time in a frame or a session that has changed. */
  void note(byte[] key, long place) {
    if (changed.computeIfAbsent(ByteBuffer.wrap(key), unused -> new TreeSet<>()).add(place)) {
      places++;
    }
    limit.holds(places);
  }

  /** Hands over each key with its places, in order of time. */
  @SuppressWarnings("ByteBufferBackingArray") // Each wraps a whole array.
  void release(BiConsumer<byte[], long[]> emit) {
    Map<ByteBuffer, Set<Long>> byKey = changed;
    int held = places;
    if (held > 0) {
      clear();
      limit.release(
          held,
          () ->
              byKey.forEach(
                  (key, times) ->
                      emit.accept(key.array(), times.stream().mapToLong(time -> time).toArray())));
    }
  }

  void clear() {
    changed = new LinkedHashMap<>();
    places = 0;
  }
}
