package dev.semel.bench.streams;

import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.state.Stores;

/** The one kind of store that the queries use: bytes in RocksDB, with a changelog. */
public final class CachedStores {
  private CachedStores() {}

  /** The record cache spares RocksDB and the changelog all but one write per entry and commit. */
  public static void add(StreamsBuilder builder, String... names) {
    for (String name : names) {
      builder.addStateStore(
          Stores.keyValueStoreBuilder(
                  Stores.persistentKeyValueStore(name), Serdes.Bytes(), Serdes.ByteArray())
              .withCachingEnabled());
    }
  }
}
