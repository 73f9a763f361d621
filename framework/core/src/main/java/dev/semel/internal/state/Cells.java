package dev.semel.internal.state;

import dev.semel.internal.model.InputBatch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One state as a built-in step uses it: by any key, with no scope. Choose a cell with {@code at},
 * then act on it. The choice is valid until the step returns.
 */
public final class Cells {
  private final int id;
  private final StateCache cache;
  private final ValueCodec codec;
  private final ReadAhead ahead;
  private @Nullable Cell current;

  Cells(int id, StateCache cache, ValueCodec codec) {
    this.id = id;
    this.cache = cache;
    this.codec = codec;
    this.ahead = new ReadAhead(id, cache, codec);
  }

  public Cells at(byte[] key) {
    return choose(cache.key().of(id, key));
  }

  /** As {@link #at}, for a record of a batch, whose next misses are then read with this one. */
  public Cells at(byte[] key, @Nullable InputBatch batch, int index) {
    current = ahead.load(key, batch, index);
    return this;
  }

  /**
   * As {@link #at}, for the second half of one change. The cache would otherwise take every key for
   * hot, and keep it long enough to burden the collector. The benchmark is key-join.
   */
  public Cells againAt(byte[] key) {
    current = cache.loadAgain(cache.key().of(id, key), codec);
    return this;
  }

  /** Reads the cells of the first keys from the store in one call, and returns of how many. */
  public int readAhead(List<byte[]> keys) {
    List<Cell> unfilled = new ArrayList<>();
    int read = 0;
    while (read < keys.size() && unfilled.size() < codec.readAhead()) {
      cache.reserve(cache.key().of(id, keys.get(read++)), codec, unfilled);
    }
    cache.fill(unfilled);
    return read;
  }

  public Cells at(byte[] key, long slot) {
    return choose(cache.key().of(id, key).append(slot));
  }

  public Cells at(byte[] key, long slot, long part) {
    return choose(cache.key().of(id, key).append(slot).append(part));
  }

  public Cells at(byte[] key, byte[] subkey) {
    return choose(cache.key().of(id, key).append(subkey));
  }

  /** As {@link #at}, for a cell that the store is known to lack. */
  public Cells atNew(byte[] key, byte[] subkey) {
    current = cache.known(cache.key().of(id, key).append(subkey), codec, null);
    return this;
  }

  /** Likewise. Work that was rolled back may have left it in the cache with another codec. */
  public Cells atNew(byte[] key, long slot) {
    Cell cell = cache.known(cache.key().of(id, key).append(slot), codec, null);
    cell.codec = codec;
    current = cell;
    return this;
  }

  /**
   * Chooses the key's first cell from this slot on, in unsigned order, and returns whether there is
   * one. It finds only what {@link #setInOrder} has written.
   */
  public boolean atFirstFrom(byte[] key, long slot) {
    byte[] end = StoredKey.endOf(cache.key().of(id, key).toArray());
    RangeScan scan =
        new RangeScan(cache, codec, cache.key().of(id, key).append(slot).toArray(), end);
    current = scan.advance() ? scan.cell() : null;
    return current != null;
  }

  /**
   * Visits the subkeys and bytes of a key's cells in a range of subkeys, in order, while the
   * visitor returns true. It finds only what {@link #setInOrder} has written, and caches nothing.
   */
  public void scan(
      byte[] key, byte[] from, byte[] toExclusive, BiPredicate<byte[], byte[]> visitor) {
    byte[] start = cache.key().of(id, key).append(from).toArray();
    RangeScan scan =
        new RangeScan(cache, codec, start, cache.key().of(id, key).append(toExclusive).toArray());
    boolean wanted = true;
    while (wanted && scan.advance()) {
      byte[] subkey = Arrays.copyOfRange(scan.key(), start.length - from.length, scan.key().length);
      wanted = visitor.test(subkey, (byte[]) scan.look());
    }
  }

  /** Returns a cell's bytes, and neither chooses it nor takes it into the cache. */
  public byte @Nullable [] look(byte[] key, long slot) {
    return (byte[]) lookAt(key, slot);
  }

  public byte @Nullable [] look(byte[] key, long slot, long part) {
    return (byte[]) cache.look(cache.key().of(id, key).append(slot).append(part), codec);
  }

  /** As {@link #look}, for an object, which no one may change. */
  public @Nullable Object lookAt(byte[] key, long slot) {
    return cache.look(cache.key().of(id, key).append(slot), codec);
  }

  /** As {@link #exists}, but it neither chooses the cell nor takes it into the cache. */
  public boolean has(byte[] key, long slot) {
    return cache.has(cache.key().of(id, key).append(slot));
  }

  public boolean has(byte[] key, long slot, long part) {
    return cache.has(cache.key().of(id, key).append(slot).append(part));
  }

  public boolean has(byte[] key, byte[] subkey) {
    return cache.has(cache.key().of(id, key).append(subkey));
  }

  private Cells choose(StoredKey key) {
    current = cache.load(key, codec);
    return this;
  }

  /** Returns the object, which the caller may change, or null. */
  public @Nullable Object get() {
    return cache.read(Objects.requireNonNull(current));
  }

  /** Returns the object, which no one may change, or null. */
  public @Nullable Object peek() {
    return cache.peek(Objects.requireNonNull(current));
  }

  /** As {@link #peek}, in a state of bytes. */
  public byte @Nullable [] bytes() {
    return (byte[]) peek();
  }

  public boolean exists() {
    return Objects.requireNonNull(current).exists();
  }

  /** Returns the cell as it would be stored now. */
  public byte @Nullable [] encoded() {
    return cache.encode(Objects.requireNonNull(current));
  }

  /** Sets the object; null deletes it. */
  public void set(@Nullable Object value) {
    cache.write(Objects.requireNonNull(current), value);
  }

  /** As {@link #set}, in a state that is searched in order. */
  public void setInOrder(@Nullable Object value) {
    cache.writeScannable(Objects.requireNonNull(current), value);
  }

  /** Deletes a slot's first so many parts, in bounded memory. */
  public void deleteParts(byte[] key, long slot, long parts) {
    long ceiling = cache.ceilingOfDeletions();
    long left = parts;
    while (left > 0 && cache.bytes() <= ceiling) {
      at(key, slot, --left).set(null);
    }
    if (left > 0) {
      cache.deleteRange(
          cache.key().of(id, key).append(slot).append(0L).toArray(),
          cache.key().of(id, key).append(slot).append(left).toArray());
    }
  }

  public ValueCodec codec() {
    return codec;
  }
}
