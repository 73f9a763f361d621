package dev.semel.internal.state;

import dev.semel.internal.model.InputBatch;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gets one value state ready for the next records of a batch, since many keys cost little more than
 * one.
 */
final class ReadAhead {
  private static final int KEYS_TO_WARM = 64;

  private final int id;
  private final StateCache cache;
  private final ValueCodec codec;
  private final InputBatch.InPlace<StoredKey> storedKey;
  private final int[] hashes = new int[KEYS_TO_WARM];
  private @Nullable InputBatch batch;
  private int warmedUpTo;
  private int readUpTo;

  ReadAhead(int id, StateCache cache, ValueCodec codec) {
    this.id = id;
    this.cache = cache;
    this.codec = codec;
    this.storedKey = (bytes, from, to) -> cache.key().of(id, bytes, from, to);
  }

  /**
   * Returns the cell of a key, which is that of the batch's record at an index if there is a batch.
   */
  Cell load(byte[] key, @Nullable InputBatch from, int index) {
    if (from != null) {
      warm(from, index);
    }
    Cell cell = cache.cached(cache.key().of(id, key));
    if (cell != null) {
      return cell;
    }
    if (from != null) {
      read(from, index);
    }
    return cache.load(cache.key().of(id, key), codec);
  }

  private void enter(InputBatch next) {
    if (next != batch) {
      batch = next;
      warmedUpTo = 0;
      readUpTo = 0;
    }
  }

  /** Brings the cells of a few records into the processor's cache. */
  private void warm(InputBatch from, int index) {
    enter(from);
    if (index < warmedUpTo) {
      return;
    }
    warmedUpTo = Math.min(from.size(), index + KEYS_TO_WARM);
    if (cache.table().large()) {
      int count = 0;
      for (int i = index; i < warmedUpTo; i++) {
        StoredKey key = from.key(i, storedKey);
        if (key != null) {
          hashes[count++] = key.hash();
        }
      }
      cache.table().warm(hashes, count);
    }
  }

  /**
   * Follows a miss, and reads the batch's next misses from the store in the same call. The
   * benchmark is aggregate-2m.
   */
  private void read(InputBatch from, int index) {
    enter(from);
    if (index < readUpTo) {
      return;
    }
    List<Cell> unfilled = new ArrayList<>();
    int most = codec.readAhead();
    for (readUpTo = index; readUpTo < from.size() && unfilled.size() < most; readUpTo++) {
      StoredKey key = from.key(readUpTo, storedKey);
      if (key != null) {
        cache.reserve(key, codec, unfilled);
      }
    }
    warmedUpTo = readUpTo;
    cache.fill(unfilled);
  }
}
