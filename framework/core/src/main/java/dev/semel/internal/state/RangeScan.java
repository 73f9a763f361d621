package dev.semel.internal.state;

import dev.semel.internal.model.Changes;
import dev.semel.internal.store.Gaps;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Walks the entries of a range of stored keys: pages of the store, merged with the entries that the
 * store lacks. The commit thread may apply an epoch between two pages; its entries stay among the
 * unapplied ones until the processing thread next reads its mail, and those win, so a scan that
 * ends before then sees no difference.
 */
final class RangeScan {
  private static final int FIRST_PAGE_ENTRIES = 8;

  /** So many deletions in a row are noted, for the next scan to jump over. */
  private static final int MANY_DELETIONS = 4;

  private final StateCache cache;
  private final ValueCodec codec;
  private final byte[] end;
  private Changes page = new Changes(0);
  private int inPage;
  private int pageLimit = FIRST_PAGE_ENTRIES;
  private byte @Nullable [] nextPageFrom;
  private boolean started;
  private boolean live;
  private byte[] key;

  /** The current entry's value, if the store is where it was found. */
  private byte @Nullable [] stored;

  RangeScan(StateCache cache, ValueCodec codec, byte[] from, byte[] toExclusive) {
    this.cache = cache;
    this.codec = codec;
    this.end = toExclusive;
    this.nextPageFrom = from;
    this.key = from;
  }

  boolean advance() {
    byte[] from = started ? Gaps.after(key) : key;
    started = true;
    int deletions = 0;
    byte[] found;
    for (byte[] at = from; ; at = Gaps.after(found), deletions++) {
      found = firstFrom(jump(at));
      if (found == null || live) {
        break;
      }
    }
    if (deletions >= MANY_DELETIONS) {
      cache.unapplied().gaps.add(from, found == null ? end : found);
    }
    if (found != null) {
      key = found;
    }
    return found != null;
  }

  /** Passes over a known run of deletions, in the store's pages too. */
  private byte[] jump(byte[] at) {
    byte[] beyond = cache.unapplied().gaps.endOf(at);
    if (beyond == null) {
      return at;
    }
    skipStoreTo(beyond);
    return beyond;
  }

  private void skipStoreTo(byte[] beyond) {
    while (inPage < page.size() && Arrays.compareUnsigned(page.key(inPage), beyond) < 0) {
      inPage++;
    }
    if (nextPageFrom != null && Arrays.compareUnsigned(nextPageFrom, beyond) < 0) {
      nextPageFrom = Arrays.compareUnsigned(beyond, end) < 0 ? beyond : null;
    }
  }

  /**
   * Takes the next key, which may be that of a deletion, and sets {@link #stored} and {@link
   * #live}.
   */
  private byte @Nullable [] firstFrom(byte[] at) {
    byte[] inStore = peekStore();
    Cell unapplied = cache.firstUnapplied(at);
    int order =
        unapplied == null
            ? 1
            : Arrays.compareUnsigned(unapplied.key, inStore == null ? end : inStore);
    if (unapplied == null || order > 0 || (order == 0 && inStore == null)) {
      stored = inStore == null ? null : page.value(inPage++);
      live = true;
      return inStore;
    }
    if (order == 0) {
      inPage++;
    }
    stored = null;
    live = unapplied.exists();
    return unapplied.key;
  }

  /** Returns the store's next key that is in no deleted range. */
  private byte @Nullable [] peekStore() {
    while (true) {
      byte[] next = inPage < page.size() ? page.key(inPage) : nextPageFrom;
      byte[] beyond = next == null ? null : cache.unapplied().ranges.endOf(next);
      if (beyond != null) {
        skipStoreTo(beyond);
      } else if (next == null || inPage < page.size()) {
        return next;
      } else {
        readPage(next);
      }
    }
  }

  private void readPage(byte[] from) {
    page = cache.scanStore(from, end, pageLimit);
    inPage = 0;
    nextPageFrom = page.size() < pageLimit ? null : Gaps.after(page.key(page.size() - 1));
    codec.noteRead(page.size(), page.bytes());
    pageLimit = Math.min(codec.readAhead(), 4 * pageLimit);
  }

  /** Deletes the entries that are yet to come. */
  void deleteRest() {
    long ceiling = cache.ceilingOfDeletions();
    while (advance()) {
      if (cache.bytes() > ceiling) {
        cache.deleteRange(key, end);
        return;
      }
      cache.writeScannable(cell(), null);
    }
  }

  byte[] key() {
    return key;
  }

  /** Returns the current entry's cell, with no further read of the store. */
  Cell cell() {
    return cache.known(cache.key().of(key), codec, stored);
  }

  /** Returns the current entry's object, which no one may change, and caches nothing. */
  Object look() {
    return Objects.requireNonNull(stored == null ? cache.peek(cell()) : codec.decode(stored));
  }

  /** Returns the current entry's object, for user code. */
  Object value() {
    return Objects.requireNonNull(
        stored == null ? cache.read(cell()) : cache.readPassing(key, codec, stored));
  }
}
