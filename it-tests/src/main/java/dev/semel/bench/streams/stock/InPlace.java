package dev.semel.bench.streams.stock;

import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Window;
import org.apache.kafka.streams.kstream.Windowed;

/**
 * Coarser groups within a task. The DSL repartitions after any change of key, so these leave the
 * key alone and give the store a serde that writes only a part of it.
 */
final class InPlace {
  private static final byte[] ONE_KEY = {0};

  /** Stands for the window that a serde has left out. */
  private static final Window NO_WINDOW =
      new Window(0, 0) {
        @Override
        public boolean overlap(Window other) {
          return false;
        }
      };

  private InPlace() {}

  /** Makes one group of all that a task has. Its key reads back as {@code standIn}. */
  static <K, V> KGroupedStream<K, V> groupAll(KStream<K, V> stream, K standIn) {
    Serde<K> constant = Serdes.serdeFrom((topic, key) -> ONE_KEY, (topic, bytes) -> standIn);
    return stream.groupByKey(Grouped.keySerde(constant));
  }

  /** Groups the results of windows by the key that they had before. */
  static <K, V> KGroupedStream<Windowed<K>, V> groupAcrossWindows(
      KStream<Windowed<K>, V> stream, Serde<K> keys) {
    Serde<Windowed<K>> inner =
        Serdes.serdeFrom(
            (topic, windowed) -> keys.serializer().serialize(topic, windowed.key()),
            (topic, bytes) -> withoutWindow(keys.deserializer().deserialize(topic, bytes)));
    return stream.groupByKey(Grouped.keySerde(inner));
  }

  static <K> Windowed<K> withoutWindow(K key) {
    return new Windowed<>(key, NO_WINDOW);
  }
}
