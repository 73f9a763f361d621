package dev.semel.internal.runtime;

/**
 * How {@code state.memory.bytes} is shared out. Half is RocksDB's, for all stores together. The
 * rest is heap, split evenly among the workers: half of it for decoded state, and half for records
 * on their way through. No share depends on the number of tasks.
 */
public record MemoryBudget(long totalBytes, int workers) {
  /** Epochs that a worker may have sealed and not yet applied. One more is open. */
  static final int MAX_SEALED_EPOCHS = 2;

  /** Keeps a transaction short, whatever the budget. */
  private static final long MAX_EPOCH_BYTES = 16L << 20;

  private static final long MAX_QUEUED_BYTES = 4L << 20;

  public long rocksBytes() {
    return totalBytes / 2;
  }

  /** Returns the size of one worker's decoded caches together. */
  long cacheBytes() {
    return totalBytes / 4 / workers;
  }

  /** Returns the size at which an epoch is cut: its input, its output and its changed state. */
  long epochBytes() {
    return Math.min(MAX_EPOCH_BYTES, bufferBytes());
  }

  /** Returns how much fetched input may wait for a worker's processing thread. */
  long queuedBytes() {
    return Math.min(MAX_QUEUED_BYTES, bufferBytes());
  }

  private long bufferBytes() {
    return totalBytes / 4 / workers / (MAX_SEALED_EPOCHS + 2);
  }
}
