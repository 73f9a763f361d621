package dev.semel.internal.state;

import dev.semel.internal.store.Gaps;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What a scan must lay over the store: the changes that the store still lacks, in key order. */
final class Unapplied {
  final DeletedRanges ranges = new DeletedRanges();

  /** Where scans have met only deletions. */
  final Gaps gaps = new Gaps();

  private final NavigableMap<byte[], Cell> entries = new TreeMap<>(Arrays::compareUnsigned);

  /** Follows a write of the cell. */
  void add(Cell cell) {
    if (cell.value != null) {
      gaps.fill(cell.key);
    }
    if (!cell.scannable) {
      cell.scannable = true;
      entries.put(cell.key, cell);
    }
  }

  /** Follows the cell's return to its stored bytes. */
  void rolledBack(Cell cell) {
    if (cell.scannable && cell.stored != null) {
      gaps.fill(cell.key);
    }
  }

  /** Returns the first written entry from this key on. */
  @Nullable Cell firstFrom(byte[] key) {
    Map.Entry<byte[], Cell> first = entries.ceilingEntry(key);
    return first == null ? null : first.getValue();
  }

  /** Forgets what the store now has. */
  void applied(long epoch) {
    ranges.applied(epoch);
    gaps.clear(); // The store has its own, and what it still lacks is walked once more.
    entries
        .values()
        .removeIf(
            cell -> {
              cell.scannable = cell.touched || cell.changedInEpoch > epoch;
              return !cell.scannable;
            });
  }
}
