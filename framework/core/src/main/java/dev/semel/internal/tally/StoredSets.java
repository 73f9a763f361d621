package dev.semel.internal.tally;

import dev.semel.internal.move.Entry;
import dev.semel.internal.state.ByteReader;
import dev.semel.internal.state.ByteWriter;
import dev.semel.internal.state.ValueCodec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads and builds the stored form of an owner's only {@link Multiset}, off the path of records. It
 * must be a plain set: each entry counts once, and has no payload.
 */
public final class StoredSets {
  private StoredSets() {}

  /** Returns the members that the owner's cell has. */
  public static List<byte[]> headOf(Multiset set) {
    List<byte[]> members = new ArrayList<>();
    for (ByteReader in = new ByteReader(set.head); in.hasMore(); in.getNumber(), in.getBytes()) {
      members.add(in.requireBytes());
    }
    return members;
  }

  /** Returns the member that has a cell of its own. */
  public static byte[] memberIn(Entry spilled) {
    return Arrays.copyOfRange(spilled.subkey(), 1, spilled.subkey().length);
  }

  /**
   * Adds a member that is greater than all so far. Returns its cell, unless it went into the head.
   */
  public static @Nullable Entry append(byte[] owner, Multiset set, byte[] member) {
    byte[] once = new ByteWriter().putNumber(1).putBytes(null).toArray();
    if (set.spilled == 0 && set.headEntries < Multisets.SPARE_ENTRIES) {
      ByteWriter head = new ByteWriter().putRaw(set.head).putBytes(member).putRaw(once);
      if (head.length() <= Multisets.MAX_HEAD_BYTES) {
        set.head = head.toArray();
        set.headEntries++;
        return null;
      }
    }
    set.spilled++;
    return new Entry(
        owner, new ByteWriter().put(0).putRaw(member).toArray(), ValueCodec.stored(once));
  }
}
