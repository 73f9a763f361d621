package dev.semel.internal.state;

import dev.semel.internal.model.InputBatch;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One value per key: a single cell with an empty subkey. */
public final class KeyedValue {
  private final int id;
  private final StateCache cache;
  private final KeyScope scope;
  private final ValueCodec codec;
  private final Object initial;

  private @Nullable Cell current;
  private long currentSerial;
  private @Nullable InputBatch prefetched;
  private int prefetchedUpTo;

  KeyedValue(int id, StateCache cache, KeyScope scope, ValueCodec codec, Object initial) {
    this.id = id;
    this.cache = cache;
    this.scope = scope;
    this.codec = codec;
    this.initial = initial;
  }

  public Object get() {
    Cell cell = cell();
    Object value = cache.read(cell);
    if (value != null) {
      return value;
    }
    if (!codec.mayChangeInPlace(initial)) {
      return initial;
    }
    Object copy = codec.fresh();
    cache.write(cell, copy);
    cell.initialCopy = true;
    return copy;
  }

  public boolean isSet() {
    Cell cell = cell();
    return cell.initialCopy ? cache.encode(cell) != null : cell.exists();
  }

  /** Sets the value; null deletes it. */
  public void set(@Nullable Object value) {
    cache.write(cell(), value);
  }

  private Cell cell() {
    byte[] key = scope.key();
    Cell cell = current;
    if (cell == null || currentSerial != scope.serial()) {
      cell = cache.cached(cache.key().of(id, key));
      if (cell == null) {
        prefetch();
        cell = cache.load(cache.key().of(id, key), codec);
      }
      current = cell;
      currentSerial = scope.serial();
    }
    return cell;
  }

  /**
   * On a miss, reads the batch's next misses in the same call. A batch that only hits pays nothing.
   * The benchmark is aggregate-2m.
   */
  private void prefetch() {
    InputBatch batch = scope.batch();
    if (batch == null || (batch == prefetched && scope.index() < prefetchedUpTo)) {
      return;
    }
    List<Cell> unfilled = new ArrayList<>();
    int index = scope.index();
    for (int most = codec.readAhead(); index < batch.size() && unfilled.size() < most; index++) {
      byte[] key = batch.key(index);
      if (key != null) {
        cache.reserve(cache.key().of(id, key), codec, unfilled);
      }
    }
    prefetched = batch;
    prefetchedUpTo = index;
    cache.fill(unfilled);
  }
}
