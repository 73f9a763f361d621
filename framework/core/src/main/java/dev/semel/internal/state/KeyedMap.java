package dev.semel.internal.state;

import dev.semel.internal.key.EntryKeys;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One map per key: a cell for each entry, whose subkey is made by {@link EntryKeys}. */
public final class KeyedMap {

  private final int id;
  private final StateCache cache;
  private final KeyScope scope;
  private final ValueCodec codec;
  private final EntryKeys entryKeys;

  KeyedMap(
      int id, StateCache cache, KeyScope scope, ValueCodec codec, StateSpec spec, String topic) {
    this.id = id;
    this.cache = cache;
    this.scope = scope;
    this.codec = codec;
    this.entryKeys = new EntryKeys(spec.name(), topic, Objects.requireNonNull(spec.entryKeys()));
  }

  public @Nullable Object get(Object key) {
    return cache.read(cell(key));
  }

  public boolean contains(Object key) {
    return cell(key).exists();
  }

  /** Sets an entry; a null value removes it. */
  public void put(Object key, @Nullable Object value) {
    cache.writeScannable(cell(key), value);
    if (value != null) {
      cache.noteAddition();
    }
  }

  public boolean isEmpty() {
    return !scan().advance();
  }

  public void clear() {
    scan().deleteRest();
  }

  /** Returns the entries in the order of their serialized keys. The map may change meanwhile. */
  public Iterator<Map.Entry<Object, Object>> entries() {
    RangeScan scan = scan();
    long serial = scope.serial();
    int prefixLength = scan.key().length;
    return new Iterator<>() {
      private Map.@Nullable Entry<Object, Object> upcoming;

      @Override
      public boolean hasNext() {
        if (upcoming == null) {
          if (serial != scope.serial()) {
            throw new IllegalStateException("A map's iterator was kept beyond its record.");
          }
          if (scan.advance()) {
            upcoming =
                Map.entry(entryKeys.decode(subkeyOf(scan.key(), prefixLength)), scan.value());
          }
        }
        return upcoming != null;
      }

      @Override
      public Map.Entry<Object, Object> next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        Map.Entry<Object, Object> entry = Objects.requireNonNull(upcoming);
        upcoming = null;
        return entry;
      }
    };
  }

  private Cell cell(Object key) {
    EntryKeys.Address address = entryKeys.addressOf(key);
    EntryKeys.Frame frame = address.frame();
    if (frame == null) {
      return cellAt(Objects.requireNonNull(address.bare()));
    }
    int prefixLength = cache.key().of(id, scope.key()).toArray().length;
    byte[] from = cache.key().of(id, scope.key()).append(frame.prefix()).toArray();
    for (RangeScan scan = new RangeScan(cache, codec, from, StoredKey.endOf(from));
        scan.advance(); ) {
      if (entryKeys.isOf(subkeyOf(scan.key(), prefixLength), key)) {
        return scan.cell();
      }
    }
    Cell bare = address.bare() == null ? null : cellAt(address.bare());
    return bare != null && bare.exists() ? bare : cellAt(frame.subkey());
  }

  private Cell cellAt(byte[] subkey) {
    return cache.load(cache.key().of(id, scope.key()).append(subkey), codec);
  }

  private RangeScan scan() {
    byte[] prefix = cache.key().of(id, scope.key()).toArray();
    return new RangeScan(cache, codec, prefix, StoredKey.endOf(prefix));
  }

  private static byte[] subkeyOf(byte[] storedKey, int prefixLength) {
    return Arrays.copyOfRange(storedKey, prefixLength, storedKey.length);
  }
}
