package dev.semel.bench.streams.stock;

import java.time.Duration;
import java.util.function.ToLongBiFunction;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.state.WindowStore;

/** What the windowed queries share. */
final class Windowing {
  /** Allowed within one input partition. */
  static final Duration DISORDER = Duration.ofSeconds(4);

  /**
   * Each half of this is a RocksDB instance. By default one is opened for each minute of events.
   */
  static final Duration RETENTION = Duration.ofHours(1);

  private Windowing() {}

  static TimeWindows tumbling(Duration size) {
    return TimeWindows.ofSizeAndGrace(size, DISORDER);
  }

  static <K, V> Materialized<K, V, WindowStore<Bytes, byte[]>> store(String name, Serde<V> values) {
    return Materialized.<K, V, WindowStore<Bytes, byte[]>>as(name)
        .withValueSerde(values)
        .withRetention(RETENTION);
  }

  /** Unlike emitting on close, suppress works with the record cache and needs no scans. */
  static <K, V> KStream<Windowed<K>, V> closed(KTable<Windowed<K>, V> windows) {
    return windows
        .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded()))
        .toStream();
  }

  /** Moves each result to the last millisecond of its window. */
  static <K, V> KStream<Windowed<K>, V> atWindowEnd(KStream<Windowed<K>, V> results) {
    return at(results, (windowed, value) -> windowed.window().end() - 1);
  }

  static <K, V> KStream<K, V> at(KStream<K, V> stream, ToLongBiFunction<K, V> time) {
    return stream.processValues(
        () ->
            new ContextualFixedKeyProcessor<K, V, V>() {
              @Override
              public void process(FixedKeyRecord<K, V> record) {
                context()
                    .forward(record.withTimestamp(time.applyAsLong(record.key(), record.value())));
              }
            });
  }
}
