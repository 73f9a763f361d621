package dev.semel.internal.window;

import dev.semel.internal.aggregate.PagesMover;
import dev.semel.internal.move.Entry;
import dev.semel.internal.state.ValueCodec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds the accumulators in the entries of windows, and decodes none. Each method is a {@link
 * PagesMover.Finder}.
 */
public final class StoredAccumulators {
  private StoredAccumulators() {}

  /** For {@link SlidingWindows}. */
  public static List<ByteBuffer> ofSliding(Entry entry) {
    return entry.hasSubkey() ? List.of(ByteBuffer.wrap(entry.value())) : List.of();
  }

  /** For a key's own cell of {@link OpenSessions}. */
  public static List<ByteBuffer> ofSessions(Entry entry) {
    ByteBuffer sessions = ValueCodec.payloadOf(entry.value()).position(Long.BYTES);
    List<ByteBuffer> found = new ArrayList<>();
    while (sessions.remaining() > 2 * Long.BYTES) {
      found.add(ofNext(sessions));
    }
    return found;
  }

  public static List<ByteBuffer> ofOlderSession(Entry entry) {
    return List.of(ofNext(ValueCodec.payloadOf(entry.value())));
  }

  private static ByteBuffer ofNext(ByteBuffer sessions) {
    int length = sessions.position(sessions.position() + 2 * Long.BYTES).getInt();
    int start = sessions.position();
    return sessions.position(start + length).slice(start, length);
  }
}
