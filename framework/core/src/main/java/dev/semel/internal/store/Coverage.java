package dev.semel.internal.store;

import dev.semel.internal.model.Changes;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which states a {@link WriteBackStore}'s table holds whole, so that a key which it lacks needs no
 * look at the disk. Windows and joins read a new key for most records; the benchmark is join.
 *
 * <p>A state that such looks are wasted on is loaded a page at a time, and is whole if it has lost
 * no entry by the end. The store's lock for reading guards all of this.
 */
final class Coverage {
  private static final int NONE = -1;

  /** How many wasted looks pay for each entry that a failed load has read. */
  private static final int MISSES_PER_ENTRY = 4;

  /** Pays for the page that it failed on, which may be megabytes. */
  private static final int MIN_DEBT = 20_000;

  private final BitSet whole = new BitSet();

  /** By state, the wasted looks that must come before it is tried again. */
  private final Map<Integer, Long> debts = new HashMap<>();

  private int loading = NONE;
  private byte[] loadFrom = {};
  private long loaded;

  boolean whole(int state) {
    return whole.get(state);
  }

  /** Notes that the disk lacked a key too. */
  void missed(int state) {
    if (!whole(state) && debts.merge(state, -1L, Long::sum) < 0 && loading == NONE) {
      loading = state;
      loadFrom = startOf(state);
      loaded = 0;
    }
  }

  /** Notes that the disk has a key which the table lacks. */
  void lost(int state) {
    whole.clear(state);
    if (state == loading) {
      debts.put(state, MIN_DEBT + MISSES_PER_ENTRY * loaded);
      loading = NONE;
    }
  }

  /** Returns the first key of the next page to load, or null if no state is being loaded. */
  byte @Nullable [] loadFrom() {
    return loading == NONE ? null : loadFrom;
  }

  static byte[] startOf(int state) {
    return new byte[] {(byte) (state >>> 8), (byte) state};
  }

  /** Notes that a page is in the table. One that is not full is the last. */
  void loaded(Changes page, boolean full) {
    loaded += page.size();
    if (full) {
      byte[] last = page.key(page.size() - 1);
      loadFrom = Arrays.copyOf(last, last.length + 1);
    } else {
      whole.set(loading);
      debts.remove(loading);
      loading = NONE;
    }
  }
}
