package dev.semel.bench.flink;

/**
 * A span of time for one bucket of ids. A window that is keyed by bucket costs RocksDB one append
 * for a batch and one read at its end, where a key for each id costs several calls for each id. The
 * price is that one bucket's share of a window must fit on the heap as it closes.
 */
record Cell(long start, int bucket) {
  /** Enough to spread over the subtasks. A larger cluster would take more. */
  private static final int BUCKETS = 16;

  static Cell of(long time, long spanMs, long id) {
    return new Cell(time - Math.floorMod(time, spanMs), Math.floorMod(id, BUCKETS));
  }
}
