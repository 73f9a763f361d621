package dev.semel.internal.settings;

/**
 * How {@code state.memory.bytes} is shared out. No share depends on the number of tasks.
 *
 * <p>The largest goes to packed state, which holds several times as many keys in a byte as decoded
 * state and answers many times faster than RocksDB's cache. All shares but RocksDB's are on the
 * heap, and shrink together if they would take more than half of it.
 */
public record MemoryBudget(long totalBytes, int workers, long maxHeapBytes) {

  private static final double ROCKS_SHARE = 0.25;
  private static final double PACKED_SHARE = 0.55;
  private static final double DECODED_SHARE = 0.08;
  private static final double BUFFER_SHARE = 0.12;

  private static final double WAITING_SHARE = 0.06;
  private static final long MIN_TABLES_BYTES = 2L << 20;
  private static final long MAX_QUEUED_BYTES = 4L << 20;

  private static final long MAX_POLL_BYTES = 256L << 20;

  public static MemoryBudget of(Settings settings) {
    return new MemoryBudget(
        settings.stateMemoryBytes(), settings.workers(), Runtime.getRuntime().maxMemory());
  }

  /** Returns the native memory of all stores together. */
  public long rocksBytes() {
    return (long) (totalBytes * ROCKS_SHARE);
  }

  /** Returns the size of all stores' packed tables together. */
  public long packedBytes() {
    return onHeap(PACKED_SHARE);
  }

  /** Returns the size of one worker's decoded caches together. */
  public long cacheBytes() {
    return onHeap(DECODED_SHARE) / workers;
  }

  /** Returns the size of one worker's open and sealed epochs together. */
  public long epochsBytes() {
    return bufferBytes() - queuedBytes();
  }

  /** Returns how much fetched input may wait for a worker's processing thread. */
  public long queuedBytes() {
    return Math.min(MAX_QUEUED_BYTES, bufferBytes() / 8);
  }

  /**
   * Returns the decoded size at which a poll ends. It comes on top of the budget, and is as large
   * as the heap allows, since Kafka's consumer logs an error for each poll that is ended.
   */
  public long pollBytes() {
    return Math.min(MAX_POLL_BYTES, maxHeapBytes / 16 / workers);
  }

  /** Returns how much input one source partition may take beyond the event time of the slowest. */
  public long leadBytes() {
    return totalBytes / 8;
  }

  /** As {@link #leadBytes}, against the other inputs of the same task: about one fetch. */
  public long leadInTaskBytes() {
    return Math.min(leadBytes(), 1L << 20);
  }

  /**
   * Returns how much one stage's waiting records may take, over all its tasks. It comes on top of
   * the budget.
   */
  public long waitingBytes() {
    return onHeap(WAITING_SHARE);
  }

  /** Returns the limit of all lookup tables together, which come on top of the budget. */
  public long tablesBytes() {
    return Math.max(MIN_TABLES_BYTES, totalBytes / 4);
  }

  private long bufferBytes() {
    return onHeap(BUFFER_SHARE) / workers;
  }

  private long onHeap(double share) {
    return (long) (share * Math.min((double) totalBytes, maxHeapBytes / 2.0 / (1 - ROCKS_SHARE)));
  }
}
