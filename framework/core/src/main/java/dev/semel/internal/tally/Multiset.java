package dev.semel.internal.tally;

import dev.semel.internal.state.ByteReader;
import dev.semel.internal.state.ByteWriter;

/**
 * What the owner of a multiset stores of it: its least entries, and how many more there are. An
 * entry is a sort key, a count and perhaps a payload. See {@link Multisets}.
 */
public final class Multiset {
  private static final byte[] EMPTY = {};

  /** The entries in order. The array is replaced, and never changed. */
  byte[] head = EMPTY;

  int headEntries;

  /** How many entries have cells of their own. All of them are greater than the head's. */
  long spilled;

  public long size() {
    return headEntries + spilled;
  }

  /** Returns whether all entries are at hand. */
  public boolean small() {
    return spilled == 0;
  }

  public void write(ByteWriter out) {
    out.putNumber(spilled).putNumber(headEntries).putBytes(head);
  }

  public static Multiset read(ByteReader in) {
    Multiset set = new Multiset();
    set.spilled = in.getNumber();
    set.headEntries = in.getInt();
    set.head = in.requireBytes();
    return set;
  }
}
