package dev.semel.internal.state;

import dev.semel.internal.model.Changes;
import dev.semel.internal.store.Store;
import dev.semel.internal.store.StoreFault;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A cache's reads of its store. It counts them, reports misses, and remembers a fault. A key in a
 * deleted range is missing, but a scan must pass over those itself.
 */
final class StoreReader {
  private final Store store;
  private final DeletedRanges ranges;
  private final Runnable onMaybeNewKey;
  private long reads;

  /** Kept, because user code may have caught it and gone on with a wrong idea of the state. */
  private @Nullable StoreFault fault;

  StoreReader(Store store, DeletedRanges ranges, Runnable onMaybeNewKey) {
    this.store = store;
    this.ranges = ranges;
    this.onMaybeNewKey = onMaybeNewKey;
  }

  byte @Nullable [] get(byte[] key) {
    byte[] stored;
    reads++;
    try {
      stored = ranges.endOf(key) == null ? store.get(key) : null;
    } catch (StoreFault e) {
      throw remember(e);
    }
    if (stored == null) {
      onMaybeNewKey.run();
    }
    return stored;
  }

  /** Reads cells of one state in one call, and puts what it finds in the table. */
  void fill(List<Cell> unfilled, CellTable table) {
    if (unfilled.isEmpty()) {
      return;
    }
    List<byte[]> keys = new ArrayList<>(unfilled.size());
    for (Cell cell : unfilled) {
      keys.add(cell.key);
    }
    List<byte @Nullable []> values;
    reads += keys.size();
    try {
      values = store.getAll(keys);
    } catch (StoreFault e) {
      throw remember(e);
    }
    int found = 0;
    long bytes = 0;
    for (int i = 0; i < unfilled.size(); i++) {
      byte[] value = values.get(i);
      if (value != null && ranges.endOf(keys.get(i)) == null) {
        table.setStored(unfilled.get(i), value);
        found++;
        bytes += value.length;
      }
    }
    if (found < unfilled.size()) {
      onMaybeNewKey.run();
    }
    unfilled.get(0).codec.noteRead(found, bytes);
  }

  Changes scan(byte[] from, byte[] toExclusive, int limit) {
    onMaybeNewKey.run(); // Whatever it finds may have been put there unread.
    try {
      return store.scan(from, toExclusive, limit);
    } catch (StoreFault e) {
      throw remember(e);
    }
  }

  private StoreFault remember(StoreFault e) {
    fault = e;
    return e;
  }

  void checkHealthy() {
    if (fault != null) {
      throw fault;
    }
  }

  /** Returns the number of keys that were read since the last call. */
  long takeReads() {
    long taken = reads;
    reads = 0;
    return taken;
  }
}
