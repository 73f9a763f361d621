package dev.semel.bench.flink;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;

/**
 * An operator with some numbers for each key, in keyed state behind a write-back cache. RocksDB
 * gets one write for each changed key and checkpoint, and none for a key that comes and goes
 * between two. For the task's thread.
 */
abstract class CachingOperator<K, I, O> extends AbstractStreamOperator<O>
    implements OneInputStreamOperator<I, O> {
  /** Some 20 MB, less than the record cache of Kafka Streams. */
  private static final int MOST_KEYS_CACHED = 100_000;

  /** A key's state. No numbers means no state. */
  static final class Entry {
    long[] numbers;
    private boolean stored;
    private boolean dirty;

    private Entry(long[] numbers) {
      this.numbers = numbers;
      stored = numbers.length > 0;
    }
  }

  private final Map<K, Entry> cache = new HashMap<>();

  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  private transient ValueState<long[]> state;

  @Override
  public void open() throws Exception {
    super.open();
    state =
        getPartitionedState(
            new ValueStateDescriptor<>(
                "numbers", PrimitiveArrayTypeInfo.LONG_PRIMITIVE_ARRAY_TYPE_INFO));
  }

  /** Returns the key's entry, to be changed before the next call. May make it the current key. */
  final Entry edit(K key) throws IOException {
    Entry entry = cache.get(key);
    if (entry == null) {
      if (cache.size() == MOST_KEYS_CACHED) {
        writeBack();
        cache.clear();
      }
      setCurrentKey(key);
      long[] stored = state.value();
      entry = new Entry(stored == null ? new long[0] : stored);
      cache.put(key, entry);
    }
    entry.dirty = true;
    return entry;
  }

  @Override
  public final void prepareSnapshotPreBarrier(long checkpointId) throws IOException {
    writeBack();
  }

  private void writeBack() throws IOException {
    for (Map.Entry<K, Entry> cached : cache.entrySet()) {
      Entry entry = cached.getValue();
      boolean present = entry.numbers.length > 0;
      if (entry.dirty && (present || entry.stored)) {
        setCurrentKey(cached.getKey());
        state.update(present ? entry.numbers : null);
      }
      entry.stored = present;
      entry.dirty = false;
    }
    cache.values().removeIf(entry -> !entry.stored);
  }
}
