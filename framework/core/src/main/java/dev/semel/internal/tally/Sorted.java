package dev.semel.internal.tally;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.state.ByteReader;
import dev.semel.internal.state.ByteWriter;
import dev.semel.internal.state.Cells;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A measure whose total is a {@link Multiset}. A share is a sort key and perhaps a payload, and a
 * difference is the changes of some entries.
 */
abstract class Sorted implements Measure {
  static final byte[] FROM_THE_START = {};

  private static final class Change {
    long count;

    /** That of the last share, unless it has gone again. */
    byte @Nullable [] payload;
  }

  private static final class Difference {
    final Map<ByteBuffer, Change> changes = new LinkedHashMap<>();
  }

  private final @Nullable Multisets sets;

  /** {@code wanted} is how many of the least entries a result needs. */
  Sorted(Site site, int wanted) {
    Cells cells = site.multisets();
    this.sets =
        cells == null
            ? null
            : new Multisets(site.state(), cells, site.number(), wanted, wanted > 0);
  }

  final Multisets sets() {
    return requireNonNull(sets);
  }

  abstract @Nullable Object resultOf(Multiset set, byte[] group);

  @Override
  public final boolean grows() {
    return true;
  }

  @Override
  public final Object fold(@Nullable Object difference, ByteReader share, boolean comes) {
    Difference own = difference == null ? new Difference() : (Difference) difference;
    ByteBuffer sortKey = ByteBuffer.wrap(share.requireBytes());
    byte[] payload = share.getBytes();
    Change change = own.changes.computeIfAbsent(sortKey, unused -> new Change());
    change.count += comes ? 1 : -1;
    change.payload = comes ? payload : null;
    if (change.count == 0 && change.payload == null) {
      own.changes.remove(sortKey);
    }
    return own;
  }

  @Override
  @SuppressWarnings("ByteBufferBackingArray") // Each wraps a whole array.
  public final void writeDifference(Object difference, ByteWriter out) {
    Map<ByteBuffer, Change> changes = ((Difference) difference).changes;
    out.putNumber(changes.size());
    changes.forEach(
        (sortKey, change) ->
            out.putBytes(sortKey.array()).putNumber(change.count).putBytes(change.payload));
  }

  @Override
  public final Object apply(@Nullable Object total, ByteReader difference, byte[] group) {
    Multiset set = total == null ? new Multiset() : (Multiset) total;
    for (int left = difference.getInt(); left > 0; left--) {
      sets()
          .change(
              group, set, difference.requireBytes(), difference.getNumber(), difference.getBytes());
    }
    sets().refill(group, set);
    return set;
  }

  @Override
  public final void writeTotal(Object total, ByteWriter out) {
    ((Multiset) total).write(out);
  }

  @Override
  public final Object readTotal(ByteReader in) {
    return Multiset.read(in);
  }

  @Override
  public final @Nullable Object result(@Nullable Object total, byte[] group) {
    return resultOf(total == null ? new Multiset() : (Multiset) total, group);
  }
}
