package dev.semel.state;

import dev.semel.internal.state.KeyedMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The map of the current record's key. Each entry is stored by itself, so a map may be larger than
 * memory and a change writes only its entry. Neither keys nor values may be null. Valid only during
 * the call that it was given to, and on that thread.
 */
@SuppressWarnings("unchecked") // Only K and V get in, and the serdes give them back.
public final class MapState<K, V> implements Iterable<Map.Entry<K, V>> {
  private final KeyedMap map;

  MapState(KeyedMap map) {
    this.map = map;
  }

  /** Returns the entry's value, or null if there is none. */
  public @Nullable V get(K key) {
    return (V) map.get(Objects.requireNonNull(key, "key"));
  }

  /** Returns whether there is such an entry. */
  public boolean containsKey(K key) {
    return map.contains(Objects.requireNonNull(key, "key"));
  }

  /** Adds or replaces an entry. */
  public void put(K key, V value) {
    map.put(
        Objects.requireNonNull(key, "key"),
        Objects.requireNonNull(value, "An entry cannot be set to null; use remove()"));
  }

  /** Removes an entry, if it is there. */
  public void remove(K key) {
    map.put(Objects.requireNonNull(key, "key"), null);
  }

  /** Returns whether there are no entries. */
  public boolean isEmpty() {
    return map.isEmpty();
  }

  /** Removes every entry, at the cost of one write each. */
  public void clear() {
    map.clear();
  }

  /**
   * Returns the entries in the unsigned order of their serialized keys. Keys that hold an unsorted
   * set or map come last, by their sorted content. The map may be changed meanwhile, through its
   * own methods and not the iterator's or an entry's. The iterator then sees the changes to the
   * entries that lie ahead of it.
   */
  @Override
  public Iterator<Map.Entry<K, V>> iterator() {
    return (Iterator<Map.Entry<K, V>>) (Iterator<?>) map.entries();
  }
}
