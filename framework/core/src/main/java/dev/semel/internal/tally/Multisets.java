package dev.semel.internal.tally;

import dev.semel.internal.model.Fault;
import dev.semel.internal.state.ByteReader;
import dev.semel.internal.state.ByteWriter;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps sorted multisets of any size, one for each owner. A small one lies wholly in its owner's
 * cell, and so do the least entries of a large one. Each further entry has a cell, under the
 * owner's key, a number that tells the owner's multisets apart, and its sort key.
 */
public final class Multisets {
  static final int MAX_HEAD_BYTES = 4 << 10;
  private static final int MOST_WANTED = 48;

  /** So many entries can go before the head must be filled from the store. */
  static final int SPARE_ENTRIES = 16;

  /** Gets each entry, and returns whether it wants the next. */
  @FunctionalInterface
  public interface Visitor {
    boolean visit(byte[] sortKey, long count, byte @Nullable [] payload);
  }

  /** State that cannot have come of any changes. That is no one record's fault. */
  public static final class Corrupt extends Fault {
    private static final long serialVersionUID = 1L;

    public Corrupt(String step) {
      super(
          "The step '%s' is to take out a row that it never had, so its state does not match its shuffle. Compute it afresh with semel replay and --reset-state."
              .formatted(step),
          null);
    }
  }

  private final String step;
  private final Cells cells;
  private final int number;
  private final int wanted;
  private final boolean visited;
  private final ByteWriter out = new ByteWriter();

  /**
   * @param wanted how many of the least entries are read often
   * @param visited whether any entry is ever read in order
   */
  public Multisets(String step, Cells cells, int number, int wanted, boolean visited) {
    this.step = step;
    this.cells = cells;
    this.number = number;
    this.wanted = Math.min(wanted, MOST_WANTED);
    this.visited = visited;
  }

  public static StateSpec state(String name) {
    return StateSpec.serving(name, "entries", StateKind.BuiltIn.MULTISETS);
  }

  /** Adds to an entry's count, and replaces its payload if one is given. */
  public void change(
      byte[] owner, Multiset set, byte[] sortKey, long more, byte @Nullable [] payload) {
    byte[] head = set.head;
    for (ByteReader in = new ByteReader(head); in.hasMore(); ) {
      int start = in.position();
      int order =
          Arrays.compareUnsigned(
              head, in.skip(in.getInt()), in.position(), sortKey, 0, sortKey.length);
      if (order == 0) {
        long count = in.getNumber();
        byte[] held = in.getBytes();
        splice(
            owner,
            set,
            start,
            in.position(),
            sortKey,
            count + more,
            payload == null ? held : payload);
        return;
      }
      if (order > 0) {
        splice(owner, set, start, start, sortKey, more, payload);
        return;
      }
      skipRest(in);
    }
    if (set.spilled == 0) {
      splice(owner, set, head.length, head.length, sortKey, more, payload);
    } else {
      changeSpilled(owner, set, sortKey, more, payload);
    }
  }

  private static void skipRest(ByteReader entry) {
    entry.getNumber();
    entry.skip(Math.max(0, entry.getInt()));
  }

  /** Puts an entry in place of a range of the head, which is one entry or empty. */
  private void splice(
      byte[] owner,
      Multiset set,
      int from,
      int to,
      byte[] sortKey,
      long count,
      byte @Nullable [] payload) {
    out.clear().putRaw(set.head, 0, from);
    if (checked(count) > 0) {
      out.putBytes(sortKey).putNumber(count).putBytes(payload);
    }
    set.head = out.putRaw(set.head, to, set.head.length).toArray();
    set.headEntries += (count > 0 ? 1 : 0) - (to > from ? 1 : 0);
    if (set.headEntries > wanted + SPARE_ENTRIES || set.head.length > MAX_HEAD_BYTES) {
      spill(owner, set);
    }
  }

  private void spill(byte[] owner, Multiset set) {
    byte[] head = set.head;
    int kept = 0;
    int keptBytes = 0;
    for (ByteReader in = new ByteReader(head); in.hasMore(); ) {
      int keyStart = in.skip(in.getInt());
      int keyEnd = in.position();
      skipRest(in);
      if (kept < wanted + SPARE_ENTRIES && in.position() <= MAX_HEAD_BYTES) {
        kept++;
        keptBytes = in.position();
      } else {
        cells.atNew(owner, subkeyOf(Arrays.copyOfRange(head, keyStart, keyEnd)));
        setCell(Arrays.copyOfRange(head, keyEnd, in.position()));
        set.spilled++;
      }
    }
    set.head = Arrays.copyOf(head, keptBytes);
    set.headEntries = kept;
  }

  private void changeSpilled(
      byte[] owner, Multiset set, byte[] sortKey, long more, byte @Nullable [] payload) {
    byte[] before = cells.at(owner, subkeyOf(sortKey)).bytes();
    long count = more;
    byte[] held = null;
    if (before != null) {
      ByteReader in = new ByteReader(before);
      count += in.getNumber();
      held = in.getBytes();
    }
    setCell(
        checked(count) == 0
            ? null
            : out.clear().putNumber(count).putBytes(payload == null ? held : payload).toArray());
    set.spilled += (count > 0 ? 1 : 0) - (before != null ? 1 : 0);
  }

  private void setCell(byte @Nullable [] entry) {
    if (visited) {
      cells.setInOrder(entry);
    } else {
      cells.set(entry);
    }
  }

  private long checked(long count) {
    if (count < 0) {
      throw new Corrupt(step);
    }
    return count;
  }

  private byte[] subkeyOf(byte[] sortKey) {
    byte[] subkey = new byte[1 + sortKey.length];
    subkey[0] = (byte) number;
    System.arraycopy(sortKey, 0, subkey, 1, sortKey.length);
    return subkey;
  }

  /** Follows some changes, and brings the entries that are wanted into the head. */
  public void refill(byte[] owner, Multiset set) {
    if (set.headEntries >= wanted || set.spilled == 0) {
      return;
    }
    ByteWriter head = new ByteWriter().putRaw(set.head);
    List<byte[]> moved = new ArrayList<>();
    visitSpilled(
        owner,
        new byte[0],
        (sortKey, count, payload) -> {
          if (head.putBytes(sortKey).putNumber(count).putBytes(payload).length() > MAX_HEAD_BYTES) {
            return false;
          }
          moved.add(sortKey);
          set.head = head.toArray();
          return ++set.headEntries < wanted + SPARE_ENTRIES / 2 && moved.size() < set.spilled;
        });
    moved.forEach(sortKey -> cells.at(owner, subkeyOf(sortKey)).setInOrder(null));
    set.spilled -= moved.size();
  }

  /** Visits the entries from a sort key on, in order. */
  public void visit(byte[] owner, Multiset set, byte[] from, Visitor visitor) {
    for (ByteReader in = new ByteReader(set.head); in.hasMore(); ) {
      byte[] sortKey = in.requireBytes();
      if (Arrays.compareUnsigned(sortKey, from) < 0) {
        skipRest(in);
      } else if (!visitor.visit(sortKey, in.getNumber(), in.getBytes())) {
        return;
      }
    }
    if (set.spilled > 0) {
      visitSpilled(owner, from, visitor);
    }
  }

  private void visitSpilled(byte[] owner, byte[] from, Visitor visitor) {
    cells.scan(
        owner,
        subkeyOf(from),
        new byte[] {(byte) (number + 1)},
        (subkey, entry) -> {
          ByteReader in = new ByteReader(entry);
          return visitor.visit(
              Arrays.copyOfRange(subkey, 1, subkey.length), in.getNumber(), in.getBytes());
        });
  }
}
