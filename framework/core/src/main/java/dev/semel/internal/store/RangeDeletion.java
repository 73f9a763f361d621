package dev.semel.internal.store;

import dev.semel.internal.model.Changes;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Turns the deletion of a range into that of each key, a page at a time. */
final class RangeDeletion {
  private static final int PAGE_ENTRIES = 4_096;
  private static final long PAGE_BYTES = 1 << 20;

  private RangeDeletion() {}

  /** Leaves out the keys that the changes name themselves. */
  static void expand(Changes.Range range, Changes changes, Store store, Consumer<Changes> pages) {
    Set<ByteBuffer> named =
        IntStream.range(0, changes.size())
            .mapToObj(changes::key)
            .filter(range::contains)
            .map(ByteBuffer::wrap)
            .collect(Collectors.toSet());
    for (byte[] from = range.from(); from != null; ) {
      Changes stored = store.peek(from, range.toExclusive(), PAGE_ENTRIES, PAGE_BYTES);
      Changes deletions = new Changes(stored.size());
      for (int i = 0; i < stored.size(); i++) {
        if (!named.contains(ByteBuffer.wrap(stored.key(i)))) {
          deletions.add(stored.key(i), null);
        }
      }
      if (deletions.size() > 0) {
        pages.accept(deletions);
      }
      from =
          Page.full(stored, PAGE_ENTRIES, PAGE_BYTES)
              ? Gaps.after(stored.key(stored.size() - 1))
              : null;
    }
  }
}
