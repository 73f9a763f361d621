package dev.semel.internal.tally;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.operator.SizeGuard;
import dev.semel.internal.state.ByteWriter;
import dev.semel.internal.state.ValueCodec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serde;

/**
 * A list of the first rows in some order. Of rows that tie, the one with the lesser key is first.
 */
final class SortedRows extends Sorted {
  /** Roughly the heap of a decoded row, for each byte of it. */
  private static final int HEAP_PER_BYTE = 3;

  private final int most;
  private final int tiedBytes;
  private final Function<Object, byte[]> sortKey;
  private final ValueCodec codec;
  private final SizeGuard sizes;

  /**
   * The list ends before a row that differs from the first in the first {@code tiedBytes} of its
   * sort key.
   */
  SortedRows(int most, int tiedBytes, Function<Object, byte[]> sortKey, Serde<?> rows, Site site) {
    super(site, most);
    this.most = most;
    this.tiedBytes = tiedBytes;
    this.sortKey = sortKey;
    this.codec = site.codec(rows, null);
    this.sizes = site.context().task().sizes;
  }

  @Override
  public void share(Object row, byte[] rowKey, ByteWriter share) {
    byte[] order = sortKey.apply(row);
    share
        .putNumber(order.length + rowKey.length)
        .putRaw(order)
        .putRaw(rowKey)
        .putBytes(codec.encode(row));
  }

  @Override
  Object resultOf(Multiset set, byte[] group) {
    List<Object> rows = new ArrayList<>();
    byte[] tied = new byte[tiedBytes];
    sets()
        .visit(
            group,
            set,
            FROM_THE_START,
            (key, count, payload) -> {
              if (rows.isEmpty()) {
                System.arraycopy(key, 0, tied, 0, tiedBytes);
              } else if (!Arrays.equals(key, 0, tiedBytes, tied, 0, tiedBytes)) {
                return false;
              }
              sizes.add((long) HEAP_PER_BYTE * requireNonNull(payload).length);
              rows.add(codec.decode(payload));
              return rows.size() < Math.min(most, set.size());
            });
    return List.copyOf(rows);
  }
}
