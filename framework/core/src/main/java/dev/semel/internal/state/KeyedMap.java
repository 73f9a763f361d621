package dev.semel.internal.state;

import dev.semel.internal.model.Rejection;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/** One map per key: a cell for each entry, whose subkey is the entry's serialized key. */
public final class KeyedMap {

  private final int id;
  private final StateCache cache;
  private final KeyScope scope;
  private final ValueCodec codec;
  private final Serde<Object> entryKeys;
  private final String state;
  private final String topic;

  @SuppressWarnings("unchecked") // The public handle lets in only the serde's own type.
  KeyedMap(
      int id, StateCache cache, KeyScope scope, ValueCodec codec, StateSpec spec, String topic) {
    this.id = id;
    this.cache = cache;
    this.scope = scope;
    this.codec = codec;
    this.entryKeys = (Serde<Object>) Objects.requireNonNull(spec.entryKeys());
    this.state = spec.name();
    this.topic = topic;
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
  }

  public boolean isEmpty() {
    return !scan().advance();
  }

  public void clear() {
    for (RangeScan scan = scan(); scan.advance(); ) {
      cache.writeScannable(scan.cell(), null);
    }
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
            upcoming = Map.entry(decodeKey(scan.key(), prefixLength), scan.value());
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
    byte[] subkey;
    try {
      subkey = Objects.requireNonNull(entryKeys.serializer().serialize(topic, key));
    } catch (RuntimeException e) {
      throw new Rejection("a key of the map state '" + state + "' cannot be encoded", e);
    }
    return cache.load(cache.key().of(id, scope.key()).append(subkey), codec);
  }

  private RangeScan scan() {
    byte[] prefix = cache.key().of(id, scope.key()).toArray();
    return new RangeScan(cache, codec, prefix, StoredKey.endOf(prefix));
  }

  private Object decodeKey(byte[] storedKey, int prefixLength) {
    byte[] subkey = Arrays.copyOfRange(storedKey, prefixLength, storedKey.length);
    try {
      return Objects.requireNonNull(entryKeys.deserializer().deserialize(topic, subkey));
    } catch (RuntimeException e) {
      throw new Rejection("a key of the map state '" + state + "' cannot be decoded", e)
          .within(Rejection.Scope.NO_POLICY);
    }
  }
}
