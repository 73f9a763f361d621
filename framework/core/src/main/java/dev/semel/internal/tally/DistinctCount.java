package dev.semel.internal.tally;

import dev.semel.internal.aggregate.Folds;
import dev.semel.internal.state.ByteWriter;

/** How many different ids the rows have. */
final class DistinctCount extends Sorted {
  DistinctCount(Site site) {
    super(site, 0);
  }

  @Override
  public void share(Object input, byte[] rowKey, ByteWriter share) {
    share.putBytes(Folds.encodeId((String) input)).putBytes(null);
  }

  @Override
  Object resultOf(Multiset set, byte[] group) {
    return set.size();
  }
}
