package dev.semel.internal.join;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.StoredKeys;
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
    List<byte[]> keys = new ArrayList<>();
    if (storedKey.length > StoredKeys.prefixLength(storedKey)) {
      // The first byte is the value's format.
      for (ByteBuffer records = ByteBuffer.wrap(storedValue).position(1);
          records.hasRemaining(); ) {
        records.getLong();
        keys.add(requireNonNull(PackedBytes.getBytes(records)));
        PackedBytes.getBytes(records);
      }
    }
    return keys;
  }
}
