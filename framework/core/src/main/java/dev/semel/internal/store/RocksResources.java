package dev.semel.internal.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompressionType;
import org.rocksdb.DataBlockIndexType;
import org.rocksdb.IndexType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.MutableColumnFamilyOptions;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.WriteBufferManager;
import org.slf4j.LoggerFactory;

/**
 * The native objects that all of an instance's stores share. Memtables, index and filter blocks are
 * all charged to one cache, so its size bounds RocksDB's memory however many stores are open.
 */
final class RocksResources implements AutoCloseable {
  /** Every read needs these blocks, and what is read often is on the heap already. */
  private static final double INDEX_AND_FILTER_SHARE = 0.8;

  /** A block is read and decompressed for one entry. The benchmark is ledger-large. */
  private static final int BLOCK_BYTES = 1 << 10;

  /** Roughly what the filters and the indexes of files take. */
  private static final double FILTER_BYTES_PER_KEY = 1.25;

  private static final double INDEX_BYTES_PER_FILE_BYTE = 0.02;

  /** The pieces of a partitioned index or filter. */
  private static final int METADATA_BLOCK_BYTES = 8 << 10;

  /** Some 50 ms of writing, which a commit may have to wait for. */
  private static final long MAX_RUN_BYTES = 4L << 20;

  /** RocksDB's own limit of files in the first level, at which writes wait. */
  static final int USUAL_FILES = 20;

  private static final int BURST_FILES = 128;

  private static final long MIN_SHARD_BYTES = 16L << 20;
  private static final int MAX_SHARDS = 64;

  private static boolean libraryLoaded;

  private final long flushBytes;
  private final long maxPinnedBytes;
  private final LRUCache cache;
  private final WriteBufferManager memtables;
  private final BloomFilter filter;
  private final Options options;
  private final Options partitionedOptions;
  private final NativeHeapTrimmer trimmer;
  private final long budgetBytes;

  /** The size of all open stores' indexes and filters. */
  private final AtomicLong metadataBytes = new AtomicLong();

  RocksResources(long budgetBytes) {
    loadLibrary();
    this.budgetBytes = budgetBytes;
    long memtableBytes = budgetBytes / 2;
    flushBytes = Math.min(32L << 20, Math.max(256L << 10, memtableBytes / 8));
    maxPinnedBytes = budgetBytes * 3 / 4;
    long shards = Math.max(1, Math.min(MAX_SHARDS, budgetBytes / MIN_SHARD_BYTES));
    int shardBits = Long.numberOfTrailingZeros(Long.highestOneBit(shards));
    // A strict limit would turn pressure into read errors.
    cache = new LRUCache(budgetBytes, shardBits, false, INDEX_AND_FILTER_SHARE);
    memtables = new WriteBufferManager(memtableBytes, cache);
    filter = new BloomFilter(10);
    options =
        new Options()
            .setCreateIfMissing(true)
            .setAtomicFlush(true)
            .setWriteBufferManager(memtables)
            .setWriteBufferSize(flushBytes)
            // The more stores, the smaller their flushes, and every four of those rewrite the first
            // level. At RocksDB's 256 MiB that level would be the whole store.
            .setMaxBytesForLevelBase(4 * Math.max(flushBytes, runBytes(budgetBytes)))
            // A compaction takes whole files. They grow with each level, so that few are open.
            .setTargetFileSizeBase(MAX_RUN_BYTES)
            .setTargetFileSizeMultiplier(2)
            // Even an empty memtable holds a block, by default an eighth of its full size.
            .setArenaBlockSize(Math.min(64L << 10, flushBytes / 8))
            .setMaxWriteBufferNumber(3)
            .setAllowConcurrentMemtableWrite(false)
            .setMemtableWholeKeyFiltering(true)
            .setMemtablePrefixBloomSizeRatio(0.03)
            // Young data is soon rewritten, so only the last level repays compression.
            .setCompressionType(CompressionType.NO_COMPRESSION)
            .setBottommostCompressionType(CompressionType.LZ4_COMPRESSION)
            .setMaxOpenFiles(256)
            .setAllowFAllocate(false)
            .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
            .setKeepLogFileNum(2)
            .setMaxLogFileSize(1 << 20)
            .setMaxManifestFileSize(16 << 20)
            .setStatsDumpPeriodSec(0)
            .setStatsPersistPeriodSec(0)
            .setTableFormatConfig(tables());
    partitionedOptions =
        new Options(options)
            .setTableFormatConfig(
                tables()
                    .setIndexType(IndexType.kTwoLevelIndexSearch)
                    .setPartitionFilters(true)
                    .setMetadataBlockSize(METADATA_BLOCK_BYTES)
                    .setPinTopLevelIndexAndFilter(true));
    trimmer = new NativeHeapTrimmer();
  }

  private BlockBasedTableConfig tables() {
    return new BlockBasedTableConfig()
        .setBlockCache(cache)
        .setBlockSize(BLOCK_BYTES)
        .setBlockRestartInterval(8)
        .setIndexBlockRestartInterval(4)
        .setFilterPolicy(filter)
        .setDataBlockIndexType(DataBlockIndexType.kDataBlockBinaryAndHash)
        .setCacheIndexAndFilterBlocks(true)
        .setCacheIndexAndFilterBlocksWithHighPriority(true)
        .setPinL0FilterAndIndexBlocksInCache(true);
  }

  /** Returns how much a store may write at once: half of the memtables' share, if that is small. */
  static long runBytes(long budgetBytes) {
    return Math.min(MAX_RUN_BYTES, budgetBytes / 4);
  }

  /**
   * RocksDB unpacks its library to a temporary file that it deletes on exit, so each {@code kill
   * -9} would leave one behind. This deletes it as soon as it is loaded. It must also come first
   * because, after most failures of {@link RocksDB#loadLibrary}, every further call hangs.
   */
  private static synchronized void loadLibrary() {
    if (libraryLoaded) {
      return;
    }
    String chosen = System.getenv().getOrDefault("ROCKSDB_SHAREDLIB_DIR", "");
    String directory = chosen.isEmpty() ? System.getProperty("java.io.tmpdir") : chosen;
    try {
      Path unpacked = Files.createTempDirectory(Path.of(directory), "semel-rocksdb");
      try {
        NativeLibraryLoader.getInstance().loadLibrary(unpacked.toAbsolutePath().toString());
      } finally {
        deleteIfPossible(unpacked);
      }
      RocksDB.loadLibrary();
    } catch (IOException | RuntimeException | LinkageError e) {
      throw new StoreFault(
          ("Cannot load RocksDB's native library from %s: %s. Set ROCKSDB_SHAREDLIB_DIR to a"
                  + " directory that exists, can be written and allows execution.")
              .formatted(directory, e),
          false,
          e);
    }
    libraryLoaded = true;
  }

  private static void deleteIfPossible(Path directory) {
    try {
      Directories.delete(directory);
    } catch (StoreFault e) {
      // Windows keeps a loaded library locked.
      LoggerFactory.getLogger(RocksResources.class).debug("Left {} in place", directory, e);
    }
  }

  /**
   * Partitioned indexes and filters make a read about a third slower while all of them are cached.
   * But where they do not fit, a read would otherwise load a file's whole index and filter.
   */
  Options options(boolean partitioned) {
    return partitioned ? partitionedOptions : options;
  }

  static long metadataBytesOf(long keys, long fileBytes) {
    return (long) (keys * FILTER_BYTES_PER_KEY + fileBytes * INDEX_BYTES_PER_FILE_BYTE);
  }

  /** Notes a change in the size of one store's indexes and filters. */
  void addMetadata(long bytes) {
    metadataBytes.addAndGet(bytes);
  }

  boolean metadataFits() {
    return metadataBytes.get() <= budgetBytes * INDEX_AND_FILTER_SHARE;
  }

  /** Returns the size at which a memtable is full. */
  long flushBytes() {
    return flushBytes;
  }

  /**
   * Returns whether memtables are about to crowd all else out of the cache. RocksDB bounds those
   * that await their flush only for each store, so a writer must then wait for its own. The
   * manager's stall would wait for ever where idle stores hold the memory.
   */
  boolean flushesLag() {
    return cache.getPinnedUsage() > maxPinnedBytes;
  }

  /** The indexes and filters of the first level's files cannot leave the cache. */
  boolean roomForBursts() {
    return cache.getPinnedUsage() < maxPinnedBytes;
  }

  static MutableColumnFamilyOptions firstLevel(boolean bursting) {
    int files = bursting ? BURST_FILES : USUAL_FILES;
    return MutableColumnFamilyOptions.builder()
        .setLevel0SlowdownWritesTrigger(files)
        .setLevel0StopWritesTrigger(2 * files)
        .build();
  }

  /** Returns the native memory in use: cached blocks and memtables. */
  long usedBytes() {
    return cache.getUsage();
  }

  @Override
  public void close() {
    trimmer.close();
    partitionedOptions.close();
    options.close();
    filter.close();
    memtables.close();
    cache.close();
  }
}
