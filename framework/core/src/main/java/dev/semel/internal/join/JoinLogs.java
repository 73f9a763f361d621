package dev.semel.internal.join;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.move.Entry;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.StoredKeys;
import dev.semel.internal.state.ValueCodec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Reads the changelog records of a {@link RecordLog}, off the path of records. */
public final class JoinLogs {
  private JoinLogs() {}

  /** Returns whether a state is one side of an {@link IntervalJoin}. */
  public static boolean isLog(StateSpec state) {
    return state.kind() instanceof StateKind.JoinWithin
        || state.kind() instanceof StateKind.OuterJoinWithin
        || state.kind() == StateKind.BuiltIn.JOIN_LOG;
  }

  /** Returns the keys of the records in a segment, and none for the cell of the log's bounds. */
  public static List<byte[]> keysIn(byte[] storedKey, byte[] storedValue) {
    Entry entry = StoredKeys.entryOf(storedKey, storedValue);
    return entry.hasSubkey() ? recordsIn(entry).stream().map(Logged::key).toList() : List.of();
  }

  /** One record of a segment. {@code bytes} has all of it, as it is stored. */
  @SuppressWarnings("ArrayRecordComponent") // No one compares them.
  record Logged(byte[] key, byte[] bytes) {}

  static List<Logged> recordsIn(Entry segment) {
    List<Logged> records = new ArrayList<>();
    for (ByteBuffer rest = ValueCodec.payloadOf(segment.value()); rest.hasRemaining(); ) {
      int start = rest.position();
      byte[] key = requireNonNull(PackedBytes.getBytes(rest.position(start + Long.BYTES)));
      PackedBytes.getBytes(rest);
      records.add(new Logged(key, PackedBytes.rest(rest.slice(start, rest.position() - start))));
    }
    return records;
  }
}
