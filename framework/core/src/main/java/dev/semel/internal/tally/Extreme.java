package dev.semel.internal.tally;

import dev.semel.internal.state.ByteWriter;
import org.jspecify.annotations.Nullable;

/** The least or the greatest number, or null if there is none. */
final class Extreme extends Sorted {
  /** Inverts the numbers if the greatest is to come first. */
  private final long mask;

  Extreme(boolean greatest, Site site) {
    super(site, 1);
    this.mask = greatest ? -1 : 0;
  }

  @Override
  public void share(Object input, byte[] rowKey, ByteWriter share) {
    share.putBytes(SortKeys.ofLong((Long) input ^ mask)).putBytes(null);
  }

  @Override
  @Nullable Object resultOf(Multiset set, byte[] group) {
    long[] first = new long[1];
    sets()
        .visit(
            group,
            set,
            FROM_THE_START,
            (sortKey, count, payload) -> {
              first[0] = SortKeys.toLong(sortKey) ^ mask;
              return false;
            });
    return set.size() == 0 ? null : (Object) first[0];
  }
}
