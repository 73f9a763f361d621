package dev.semel.internal.store;

import dev.semel.internal.model.Changes;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One batch in the chain of those that a store has begun to apply. The store holds only the last,
 * and a reader the one that was last when it began. So a reader learns what changed under it, and
 * the writer never waits for one.
 */
final class Applied {
  private final Changes changes;
  private volatile @Nullable Applied next;

  Applied(Changes changes) {
    this.changes = changes;
  }

  /** Appends a batch, and returns it. One thread at a time. */
  Applied then(Changes later) {
    Applied last = new Applied(later);
    next = last;
    return last;
  }

  @SuppressWarnings("ReferenceEquality")
  private Stream<Changes> upTo(Applied last) {
    return Stream.iterate(this, Objects::nonNull, batch -> batch == last ? null : batch.next)
        .map(batch -> batch.changes);
  }

  /** Returns whether a batch up to {@code last} deletes a range that meets this one. */
  boolean deletesWithin(Applied last, byte[] from, byte[] toExclusive) {
    return upTo(last)
        .flatMap(batch -> batch.deletedRanges().stream())
        .anyMatch(range -> range.overlaps(from, toExclusive));
  }

  /**
   * Returns the first entries of a range as they are after {@code last}.
   *
   * @param read all entries of the range, each as it was at some time from this batch to that one
   */
  Changes layOver(
      Changes read, Applied last, byte[] from, byte[] toExclusive, int limit, long maxBytes) {
    TreeMap<byte[], byte[]> entries = new TreeMap<>(Arrays::compareUnsigned);
    lay(read, entries, from, toExclusive);
    upTo(last).forEach(batch -> lay(batch, entries, from, toExclusive));
    Changes page = new Changes(1);
    for (Map.Entry<byte[], byte[]> entry : entries.entrySet()) {
      if (Page.full(page, limit, maxBytes)) {
        break;
      }
      page.add(entry.getKey(), entry.getValue());
    }
    return page;
  }

  private static void lay(
      Changes changes, Map<byte[], byte[]> entries, byte[] from, byte[] toExclusive) {
    for (int i = 0; i < changes.size(); i++) {
      byte[] key = changes.key(i);
      byte[] value = changes.value(i);
      if (value == null) {
        entries.remove(key);
      } else if (Arrays.compareUnsigned(key, from) >= 0
          && Arrays.compareUnsigned(key, toExclusive) < 0) {
        entries.put(key, value);
      }
    }
  }
}
