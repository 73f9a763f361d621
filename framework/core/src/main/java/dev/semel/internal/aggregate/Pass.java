package dev.semel.internal.aggregate;

import java.nio.ByteBuffer;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What is left of a walk over the pages of a set of ids. It takes one page at a time, so that
 * epochs can end between those, and millions of ids need little memory.
 *
 * @param set which of the aggregate's sets it is
 * @param tally the tally that the ids enter or leave, or {@link Bag#NO_RUN}
 * @param leaving whether they leave, in which case the pages are deleted too
 */
record Pass(int set, long run, int page, int pages, long tally, boolean leaving) {
  static final int BYTES = 3 * Integer.BYTES + 2 * Long.BYTES + 1;

  static Pass over(int set, Bag bag, long tally, boolean leaving) {
    return new Pass(set, bag.run, 0, bag.pages, tally, leaving);
  }

  /** Does its page, and returns how many more ids the tally then has. */
  long take(Pages store) {
    long more =
        tally == Bag.NO_RUN ? 0 : store.count(tally, store.read(run, page), leaving ? -1 : 1);
    if (leaving) {
      store.delete(run, page);
    }
    return more;
  }

  @Nullable Pass next() {
    return page + 1 == pages ? null : new Pass(set, run, page + 1, pages, tally, leaving);
  }

  /** Only for a pass that has a tally. */
  Pass renumbered(LongUnaryOperator runs) {
    return new Pass(set, runs.applyAsLong(run), page, pages, runs.applyAsLong(tally), leaving);
  }

  ByteBuffer put(ByteBuffer bytes) {
    return bytes
        .putInt(set)
        .putLong(run)
        .putInt(page)
        .putInt(pages)
        .putLong(tally)
        .put((byte) (leaving ? 1 : 0));
  }

  static Pass get(ByteBuffer bytes) {
    return new Pass(
        bytes.getInt(),
        bytes.getLong(),
        bytes.getInt(),
        bytes.getInt(),
        bytes.getLong(),
        bytes.get() != 0);
  }
}
