package dev.semel.internal.state;

import dev.semel.internal.model.Changes;
import java.util.Arrays;
import java.util.Map;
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

  private final StateCache cache;
  private final ValueCodec codec;
  private final byte[] end;
  private Changes page = new Changes(0);
  private int inPage;
  private int pageLimit = FIRST_PAGE_ENTRIES;
  private byte @Nullable [] nextPageFrom;
  private boolean started;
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
    while (true) {
      byte[] inStore = peekStore();
      Map.Entry<byte[], Cell> unapplied =
          started ? cache.unapplied().higherEntry(key) : cache.unapplied().ceilingEntry(key);
      started = true;
      int order =
          unapplied == null
              ? 1
              : Arrays.compareUnsigned(unapplied.getKey(), inStore == null ? end : inStore);
      if (unapplied == null || order > 0 || (order == 0 && inStore == null)) {
        if (inStore == null) {
          return false;
        }
        key = inStore;
        stored = page.value(inPage++);
        return true;
      }
      if (order == 0) {
        inPage++;
      }
      key = unapplied.getKey();
      stored = null;
      if (unapplied.getValue().exists()) {
        return true;
      }
    }
  }

  private byte @Nullable [] peekStore() {
    if (inPage == page.size() && nextPageFrom != null) {
      page = cache.scanStore(nextPageFrom, end, pageLimit);
      inPage = 0;
      if (page.size() < pageLimit) {
        nextPageFrom = null;
      } else {
        byte[] last = page.key(page.size() - 1);
        nextPageFrom = Arrays.copyOf(last, last.length + 1);
      }
      codec.noteRead(page.size(), page.bytes());
      pageLimit = Math.min(codec.readAhead(), 4 * pageLimit);
    }
    return inPage < page.size() ? page.key(inPage) : null;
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
