package dev.semel.internal.store;

import dev.semel.internal.model.Changes;
import dev.semel.internal.model.StateIds;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which keys the disk behind a {@link WriteBackStore}'s table cannot have, so that they need no
 * look at it. Windows and joins read a new key for most records; the benchmarks are join and q3.
 *
 * <p>A state is <em>known</em> if each of its keys on the disk is in the table, or in a filter of
 * those that the table had no more room for. A state that looks are wasted on is loaded a page at a
 * time, and is known at the end. The store's lock for reading guards all of this.
 */
final class Coverage {
  private static final int NONE = -1;

  /** How many wasted looks pay for each entry that a failed load has read. */
  private static final int MISSES_PER_ENTRY = 4;

  /** Pays for the page that it failed on, which may be megabytes. */
  private static final int MIN_DEBT = 20_000;

  /** The filter takes one part in so many of the store's memory. */
  private static final int FILTER_PARTS = 16;

  private final BitSet known = new BitSet();

  /** The states that have keys in the filter. */
  private final BitSet filtered = new BitSet();

  private @Nullable KeyFilter evicted;

  /** By state, the wasted looks that must come before it is tried again. */
  private final Map<Integer, Long> debts = new HashMap<>();

  private int loading = NONE;
  private byte[] loadFrom = {};
  private long loaded;

  /** Returns whether the disk lacks a key that the table lacks. False means that it may have it. */
  boolean rulesOut(int state, int hash) {
    return known.get(state) && !(evicted != null && filtered.get(state) && evicted.mayHave(hash));
  }

  /** Notes that a key has left the table for the disk. */
  void evicted(int state, int hash, long shareBytes) {
    if (known.get(state) || state == loading) {
      if (evicted == null) {
        evicted = new KeyFilter(shareBytes / FILTER_PARTS);
      }
      evicted.add(hash);
      filtered.set(state);
    }
  }

  /** Gives up a filter that is of no more use, or that was made for a much larger share. */
  void review(long shareBytes) {
    if (evicted != null
        && (evicted.full()
            || filtered.isEmpty()
            || evicted.bytes() > 4 * shareBytes / FILTER_PARTS)) {
      for (int state : filtered.stream().toArray()) {
        lost(state);
      }
      evicted = null;
    }
  }

  long bytes() {
    return evicted == null ? 0 : evicted.bytes();
  }

  /** Notes that the disk lacked a key too. */
  void missed(int state) {
    if (!known.get(state) && debts.merge(state, -1L, Long::sum) < 0 && loading == NONE) {
      loading = state;
      loadFrom = StateIds.startOf(state);
      loaded = 0;
    }
  }

  /** Notes that the disk has a key which neither the table nor the filter has. */
  void lost(int state) {
    known.clear(state);
    filtered.clear(state);
    if (state == loading) {
      debts.put(state, MIN_DEBT + MISSES_PER_ENTRY * loaded);
      loading = NONE;
    }
  }

  /** Returns the first key of the next page to load, or null if no state is being loaded. */
  byte @Nullable [] loadFrom() {
    return loading == NONE ? null : loadFrom;
  }

  /** Notes that a page is in the table. One that is not full is the last. */
  void loaded(Changes page, boolean full) {
    loaded += page.size();
    if (full) {
      byte[] last = page.key(page.size() - 1);
      loadFrom = Arrays.copyOf(last, last.length + 1);
    } else {
      known.set(loading);
      debts.remove(loading);
      loading = NONE;
    }
  }
}
