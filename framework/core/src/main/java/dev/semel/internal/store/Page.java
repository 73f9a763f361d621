package dev.semel.internal.store;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.model.Changes;
import java.util.Arrays;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Collects the first entries of a range from changes that come in any order, in bounded memory. */
final class Page {
  private final byte[] from;
  private final int limit;
  private final long maxBytes;

  /** An empty value is a deletion. */
  private final TreeMap<byte[], Optional<byte[]>> entries = new TreeMap<>(Arrays::compareUnsigned);

  /** It moves down once more than enough lies before it. */
  private byte[] end;

  private int values;

  Page(byte[] from, byte[] toExclusive, int limit, long maxBytes) {
    this.from = from;
    this.end = toExclusive;
    this.limit = limit;
    this.maxBytes = maxBytes;
  }

  boolean wants(byte[] bytes, int at, int length) {
    return Arrays.compareUnsigned(bytes, at, at + length, from, 0, from.length) >= 0
        && Arrays.compareUnsigned(bytes, at, at + length, end, 0, end.length) < 0;
  }

  void put(byte[] key, byte @Nullable [] value) {
    Optional<byte[]> earlier = entries.put(key, Optional.ofNullable(value));
    values += (value == null ? 0 : 1) - (earlier != null && earlier.isPresent() ? 1 : 0);
    while (values > limit) {
      var last = requireNonNull(entries.pollLastEntry());
      values -= last.getValue().isPresent() ? 1 : 0;
      end = last.getKey();
    }
  }

  /** Returns the page, with the store's entries where it has none of its own. */
  Changes over(Store older) {
    Changes page = new Changes(1);
    for (byte[] next = from; next != null && !full(page); ) {
      Changes stored = older.peek(next, end, limit, maxBytes);
      byte[] last = full(stored) ? stored.key(stored.size() - 1) : null;
      for (int i = 0; i < stored.size(); i++) {
        entries.putIfAbsent(stored.key(i), Optional.ofNullable(stored.value(i)));
      }
      while (!entries.isEmpty()
          && !full(page)
          && (last == null || Arrays.compareUnsigned(entries.firstKey(), last) <= 0)) {
        var first = requireNonNull(entries.pollFirstEntry());
        first.getValue().ifPresent(value -> page.add(first.getKey(), value));
      }
      next = last == null ? null : Arrays.copyOf(last, last.length + 1);
    }
    return page;
  }

  /** Returns the key below which {@code page}, the result of {@link #over}, lacks nothing. */
  byte[] endOf(Changes page) {
    if (!full(page)) {
      return end;
    }
    byte[] last = page.key(page.size() - 1);
    return Arrays.copyOf(last, last.length + 1);
  }

  private boolean full(Changes page) {
    return full(page, limit, maxBytes);
  }

  static boolean full(Changes page, int limit, long maxBytes) {
    return page.size() >= limit || page.bytes() > maxBytes;
  }
}
