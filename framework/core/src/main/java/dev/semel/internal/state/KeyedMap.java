package dev.semel.internal.state;

import dev.semel.internal.model.Changes;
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
  private static final int FIRST_PAGE_ENTRIES = 8;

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
    return !new Scan().advance();
  }

  public void clear() {
    for (Scan scan = new Scan(); scan.advance(); ) {
      cache.writeScannable(cache.known(cache.key().of(scan.key), codec, scan.stored), null);
    }
  }

  /** Returns the entries in the order of their serialized keys. The map may change meanwhile. */
  public Iterator<Map.Entry<Object, Object>> entries() {
    Scan scan = new Scan();
    return new Iterator<>() {
      private Map.@Nullable Entry<Object, Object> upcoming;

      @Override
      public boolean hasNext() {
        if (upcoming == null && scan.advance()) {
          upcoming = scan.entry();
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

  /**
   * Merges pages of the store with the entries that the store lacks. The commit thread may apply an
   * epoch between two pages; its entries stay among the unapplied ones until this record is done,
   * and those win, so the scan sees no difference.
   */
  private final class Scan {
    private final long serial = scope.serial();
    private final byte[] prefix = cache.key().of(id, scope.key()).toArray();
    private final byte[] end = StoredKey.endOf(prefix);
    private Changes page = new Changes(0);
    private int inPage;
    private int pageLimit = FIRST_PAGE_ENTRIES;
    private byte @Nullable [] nextPageFrom = prefix;
    private boolean started;

    /** The current entry's key, and its value in the store if that is where it was found. */
    byte[] key = prefix;

    byte @Nullable [] stored;

    boolean advance() {
      if (serial != scope.serial()) {
        throw new IllegalStateException("A map's iterator was kept beyond its record.");
      }
      while (true) {
        byte[] inStore = peekStore();
        Map.Entry<byte[], Cell> unapplied =
            started ? cache.unapplied().higherEntry(key) : cache.unapplied().ceilingEntry(key);
        started = true;
        int order =
            unapplied == null
                ? 1
                : Arrays.compareUnsigned(unapplied.getKey(), inStore == null ? end : inStore);
        if (unapplied == null || order > 0 || (order == 0 && inStore == null)) {
          if (inStore == null) {
            return false;
          }
          key = inStore;
          stored = page.value(inPage++);
          return true;
        }
        if (order == 0) {
          inPage++;
        }
        key = unapplied.getKey();
        stored = null;
        if (unapplied.getValue().exists()) {
          return true;
        }
      }
    }

    private byte @Nullable [] peekStore() {
      if (inPage == page.size() && nextPageFrom != null) {
        page = cache.scanStore(nextPageFrom, end, pageLimit);
        inPage = 0;
        if (page.size() < pageLimit) {
          nextPageFrom = null;
        } else {
          byte[] last = page.key(page.size() - 1);
          nextPageFrom = Arrays.copyOf(last, last.length + 1);
        }
        codec.noteRead(page.size(), page.bytes());
        pageLimit = Math.min(codec.readAhead(), 4 * pageLimit);
      }
      return inPage < page.size() ? page.key(inPage) : null;
    }

    Map.Entry<Object, Object> entry() {
      Object value =
          stored == null
              ? cache.read(cache.load(cache.key().of(key), codec))
              : cache.readPassing(key, codec, stored);
      byte[] subkey = Arrays.copyOfRange(key, prefix.length, key.length);
      Object entryKey;
      try {
        entryKey = Objects.requireNonNull(entryKeys.deserializer().deserialize(topic, subkey));
      } catch (RuntimeException e) {
        throw new Rejection("a key of the map state '" + state + "' cannot be decoded", e);
      }
      return Map.entry(entryKey, Objects.requireNonNull(value));
    }
  }
}
