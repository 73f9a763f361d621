package dev.semel;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.model.Rejection;
import dev.semel.internal.query.Queries;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/**
 * The committed data of one state, for any key, whichever instance has it. See {@link
 * Running#state}. Any thread may use it, provided that the state's serdes are thread-safe.
 *
 * <p>An answer may be a commit behind. All that it has of one partition, and so of one key, is as
 * of one commit. For a key of another instance, that one is asked if it has {@code http.listen}
 * set. Otherwise the changelog is read, which suits only small state. Each method throws a {@link
 * StateUnavailableException} while a task that it needs is restoring or moving.
 */
public final class StateView<K, V> {
  private final Queries queries;
  private final Class<K> keyType;
  private final Class<V> valueType;

  StateView(Queries queries, Class<K> keyType, Class<V> valueType) {
    this.queries = queries;
    this.keyType = keyType;
    this.valueType = valueType;
  }

  /** Returns nothing if the key has no data of its own, or if its aggregate's result is null. */
  public Optional<V> get(K key) {
    Optional<Object> found = queries.get(requireNonNull(bytesOf(requireNonNull(key, "key"))));
    if (found.isEmpty()) {
      queries.checkSerdeFindsKeys();
    }
    return found.map(valueType::cast);
  }

  /**
   * Returns the first keys of a range, in the unsigned order of their serialized form. They may be
   * fewer than the limit if they are large, but are none only if the range has none.
   *
   * @param from null for no lower bound
   * @param toExclusive null for no upper bound
   * @param limit at most 1,000
   */
  public List<Map.Entry<K, V>> range(@Nullable K from, @Nullable K toExclusive, int limit) {
    return queries.range(bytesOf(from), bytesOf(toExclusive), limit).stream()
        .map(
            row ->
                Map.entry(keyType.cast(queries.decodeKey(row.key())), valueType.cast(row.value())))
        .toList();
  }

  private byte @Nullable [] bytesOf(@Nullable K key) {
    try {
      return queries.keys().encodeKey(new RecordHeaders(), key);
    } catch (Rejection e) {
      throw new SemelException("The query cannot be made: " + e.getMessage(), e);
    }
  }
}
