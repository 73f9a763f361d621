package dev.semel.bench.engine;

import java.util.Map;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;
import org.rocksdb.DataBlockIndexType;
import org.rocksdb.HashLinkedListMemTableConfig;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.WriteBufferManager;

/**
 * Gives the stores of Kafka Streams what the record cache leaves of the state budget, as one block
 * cache to which the memtables are charged too. Its own defaults already include a Bloom filter per
 * file, no compression and no write-ahead log.
 */
public final class StreamsRocksDb implements RocksDBConfigSetter {
  /** A setting that says that the job scans its stores, which a hash table cannot serve. */
  public static final String ORDERED = "bench.ordered.stores";

  /** A setting that says that the job's state is far larger than its memory. */
  public static final String SPILLING = "bench.spilling.stores";

  private static final int LONGEST_KEY_BYTES = 16;

  /** About as many as a memtable of the default 16 MB has entries. */
  private static final int MEMTABLE_BUCKETS = 200_000;

  private record Memory(Cache cache, WriteBufferManager memtables) {}

  /** Shared by all stores, and kept until the process ends. */
  private static @Nullable Memory memory;

  /** Kafka Streams calls this for each store. */
  public StreamsRocksDb() {}

  private static synchronized Memory memory(Map<String, Object> configs) {
    if (memory == null) {
      String recordCache =
          String.valueOf(configs.get(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG));
      long bytes =
          Long.parseLong(String.valueOf(configs.get(Tuning.STATE_MEMORY)))
              - Long.parseLong(recordCache);
      // A small cache in many shards has no room for a file's filter, which each read then loads.
      Cache cache = spilling(configs) ? new LRUCache(bytes, 0, false, 0.8) : new LRUCache(bytes);
      memory = new Memory(cache, new WriteBufferManager(bytes / 2, cache));
    }
    return memory;
  }

  private static boolean spilling(Map<String, Object> configs) {
    return "true".equals(configs.get(SPILLING));
  }

  @Override
  public void setConfig(String storeName, Options options, Map<String, Object> configs) {
    Memory shared = memory(configs);
    BlockBasedTableConfig table = (BlockBasedTableConfig) options.tableFormatConfig();
    table.setBlockCache(shared.cache());
    table.setCacheIndexAndFilterBlocks(true);
    table.setPinL0FilterAndIndexBlocksInCache(true);
    table.setDataBlockIndexType(DataBlockIndexType.kDataBlockBinaryAndHash);
    if (spilling(configs)) {
      table.setCacheIndexAndFilterBlocksWithHighPriority(true);
      table.setBlockSize(1 << 10);
    }
    options.setTableFormatConfig(table);
    options.setWriteBufferManager(shared.memtables());
    // A join on a foreign key scans its subscriptions.
    if (!"true".equals(configs.get(ORDERED)) && !storeName.contains("SUBSCRIPTION")) {
      options.useCappedPrefixExtractor(LONGEST_KEY_BYTES);
      options.setMemTableConfig(
          new HashLinkedListMemTableConfig().setBucketCount(MEMTABLE_BUCKETS));
    }
    options.setAllowConcurrentMemtableWrite(false);
    options.setMemtablePrefixBloomSizeRatio(0.05);
    options.setMemtableWholeKeyFiltering(true);
    // The last level gets filters too, since the first look-up of every key misses.
    options.setOptimizeFiltersForHits(false);
  }

  @Override
  public void close(String storeName, Options options) {}
}
