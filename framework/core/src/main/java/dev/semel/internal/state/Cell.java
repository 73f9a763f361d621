package dev.semel.internal.state;

import org.jspecify.annotations.Nullable;

/** One stored key in the cache: its bytes as of the last savepoint, and its object as of now. */
final class Cell {
  /** The cell, its two arrays, a small object, and its slots in the table and the queue. */
  private static final int FIXED_BYTES = 48 + 2 * 20 + 24 + 12;

  final byte[] key;
  final int hash;
  ValueCodec codec;

  /** The value as of the last savepoint, or null if there was none. Rollback returns to it. */
  byte @Nullable [] stored;

  /** The decoded value. Null means not decoded yet, or deleted if {@link #written}. */
  @Nullable Object value;

  /** Set or deleted in the open epoch. */
  boolean written;

  /** The value is a copy of the state's initial one, which counts as set only if it is changed. */
  boolean initialCopy;

  /** Written in the open epoch, or handed to user code that may have changed it in place. */
  boolean touched;

  /** A map's entry, which scans must find while the store lacks it. */
  boolean scannable;

  /** Counts recent lookups, up to 2. A cell that was used again gets another round in the cache. */
  byte uses;

  /** The last epoch that changed the cell. It cannot leave before the store has that epoch. */
  long changedInEpoch;

  /** The next cell in the same bucket. */
  @Nullable Cell next;

  Cell(byte[] key, int hash, ValueCodec codec, byte @Nullable [] stored) {
    this.key = key;
    this.hash = hash;
    this.codec = codec;
    this.stored = stored;
  }

  /** Forgets what the open epoch did, but for the object. */
  void untouch() {
    written = false;
    initialCopy = false;
    touched = false;
  }

  boolean exists() {
    return written ? value != null : stored != null;
  }

  /** Estimates the heap that the cell holds, taking the object as twice its encoding. */
  long weight() {
    return FIXED_BYTES + key.length + (stored == null ? 0 : 3L * stored.length);
  }
}
