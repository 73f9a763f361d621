package dev.semel.internal.store;

import dev.semel.internal.model.Changes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import org.rocksdb.FlushOptions;
import org.rocksdb.Holder;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.Status;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One RocksDB database with one column family and no write-ahead log.
 *
 * <p>Using a closed native handle can crash the JVM, and a thread stuck in user code may wake at
 * any time. So every call holds a shared lock, and closing takes it exclusively.
 */
final class RocksStore implements Store {
  private static final Logger LOG = LoggerFactory.getLogger(RocksStore.class);

  /** Nothing else would flush a quiet store. */
  private static final int TICKS_PER_FLUSH = 10;

  private static final long STALL_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

  @FunctionalInterface
  private interface Call<T> {
    T on(RocksDB db) throws RocksDBException;
  }

  private final Path directory;
  private final RocksResources shared;
  private final Runnable onClosed;
  private final ReadWriteLock lock = new ReentrantReadWriteLock();
  private final RocksScans scans = new RocksScans();
  private @Nullable RocksDB db;
  private volatile boolean closed;
  private boolean unflushed;
  private long ticksSinceFlush;
  private boolean partitioned;
  private boolean burstExpected;
  private boolean bursting;
  private long bytesSinceWeighed;
  private final AtomicLong metadataBytes = new AtomicLong();
  private volatile @Nullable Checkpoint checkpoint;
  private volatile boolean corrupt;

  RocksStore(Path directory, RocksResources shared, Runnable onClosed) {
    this.directory = directory;
    this.shared = shared;
    this.onClosed = onClosed;
  }

  /** Opens what is on disk, or an empty store in place of one that cannot be read. */
  void open() {
    lock.writeLock().lock();
    try {
      if (closed) {
        throw closedFault();
      }
      try {
        openDatabase();
      } catch (RocksDBException e) {
        if (outOfSpace(e)) {
          throw fault("open", e);
        }
        LOG.warn("The store in {} cannot be read, and is rebuilt: {}", directory, e.getMessage());
        wipe();
      }
      weigh();
    } finally {
      lock.writeLock().unlock();
    }
  }

  private void openDatabase() throws RocksDBException {
    try {
      Files.createDirectories(directory);
    } catch (IOException e) {
      throw new StoreFault("Cannot create the store in " + directory + ": " + e, false, e);
    }
    RocksDB opened = RocksDB.open(shared.options(partitioned), directory.toString());
    db = opened;
    bursting = false;
    byte[] stored = opened.get(Checkpoint.KEY);
    checkpoint = stored == null ? null : Checkpoint.decode(stored);
    if (stored != null && checkpoint == null) {
      throw new RocksDBException("its checkpoint has a format that this version does not know");
    }
  }

  @Override
  public @Nullable Checkpoint checkpoint() {
    return checkpoint;
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    return call("read", db -> Optional.ofNullable(get(db, key))).orElse(null);
  }

  /** RocksJava reports a missing key with a C++ exception, which costs more than the lookup. */
  private static byte @Nullable [] get(RocksDB db, byte[] key) throws RocksDBException {
    Holder<byte[]> inMemory = new Holder<>();
    if (!db.keyMayExist(key, inMemory)) {
      return null;
    }
    byte[] value = inMemory.getValue();
    return value != null && value.length > 0 ? value : db.get(key);
  }

  @Override
  public List<byte @Nullable []> getAll(List<byte[]> keys) {
    return call(
        "read",
        db -> {
          List<byte @Nullable []> values = new ArrayList<>(db.multiGetAsList(keys));
          // RocksJava's multiGet gives null for a key that it failed to read, as for a missing
          // one. Taken at its word, a damaged block would reset state unnoticed; get throws.
          for (int i = 0; i < values.size(); i++) {
            if (values.get(i) == null) {
              values.set(i, get(db, keys.get(i)));
            }
          }
          return values;
        });
  }

  @Override
  public Changes scan(byte[] from, byte[] toExclusive, int limit) {
    return call("read", db -> scans.scan(db, from, toExclusive, limit));
  }

  @Override
  public Changes peek(byte[] from, byte[] toExclusive, int limit, long maxBytes) {
    return call("read", db -> RocksScans.peek(db, from, toExclusive, limit, maxBytes));
  }

  @Override
  public void apply(Changes changes, long fromOffset, Checkpoint reached) {
    Checkpoint.checkContinues(checkpoint, fromOffset, reached);
    unflushed = true;
    byte[] encoded = BatchEncoding.encode(changes, reached);
    while (!call("write", db -> scans.write(changes, () -> writeUnlessStalled(db, encoded)))) {
      LockSupport.parkNanos(STALL_NANOS);
    }
    checkpoint = reached;
    if (shared.flushesLag()) {
      call("write", RocksStore::flushAndWait);
    } else if (encoded.length >= shared.flushBytes()) {
      flush(); // RocksDB would wait for the next write, and other stores need the memory.
    }
    bytesSinceWeighed += encoded.length;
    if (bytesSinceWeighed >= shared.flushBytes()) {
      weigh();
      limitFirstLevel();
    }
  }

  @Override
  public void expectBurst() {
    burstExpected = true;
  }

  /**
   * A restore should not wait for compactions, which do less work for many files at once too. The
   * benchmark is restore-5gb.
   */
  private void limitFirstLevel() {
    call(
        "write",
        db -> {
          boolean behind =
              bursting
                  && Long.parseLong(db.getProperty("rocksdb.num-files-at-level0"))
                      >= RocksResources.USUAL_FILES;
          boolean wanted = (burstExpected || behind) && shared.roomForBursts();
          if (wanted != bursting) {
            db.setOptions(RocksResources.firstLevel(wanted));
            bursting = wanted;
          }
          return true;
        });
    burstExpected = false;
  }

  /** Has new files partitioned, once the indexes and filters of all stores outgrow the cache. */
  private void weigh() {
    bytesSinceWeighed = 0;
    call(
        "read",
        db -> {
          noteMetadata(
              RocksResources.metadataBytesOf(
                  db.getLongProperty("rocksdb.estimate-num-keys"),
                  db.getLongProperty("rocksdb.live-sst-files-size")));
          return true;
        });
    if (!partitioned && !shared.metadataFits()) {
      reopenPartitioned();
    }
  }

  private void noteMetadata(long bytes) {
    shared.addMetadata(bytes - metadataBytes.getAndSet(bytes));
  }

  /** RocksJava cannot change the format of an open database's files. */
  private void reopenPartitioned() {
    call("write", RocksStore::flushAndWait); // Closing would hide a failure of its flush.
    lock.writeLock().lock();
    try {
      if (closed) {
        throw closedFault();
      }
      long weight = metadataBytes.get();
      partitioned = true;
      closeDatabase();
      openDatabase();
      noteMetadata(weight);
    } catch (RocksDBException e) {
      throw fault("open", e);
    } finally {
      lock.writeLock().unlock();
    }
  }

  private static boolean flushAndWait(RocksDB db) throws RocksDBException {
    try (FlushOptions options = new FlushOptions().setAllowWriteStall(true)) {
      db.flush(options);
    }
    return true;
  }

  /** A write that waits inside RocksDB never hears that a flush has found the disk full. */
  private static boolean writeUnlessStalled(RocksDB db, byte[] encoded) throws RocksDBException {
    try (WriteOptions options = new WriteOptions().setDisableWAL(true).setNoSlowdown(true);
        WriteBatch batch = new WriteBatch(encoded)) {
      db.write(options, batch);
      return true;
    } catch (RocksDBException e) {
      if (e.getStatus() != null && e.getStatus().getCode() == Status.Code.Incomplete) {
        return false;
      }
      throw e;
    }
  }

  @Override
  public void tick() {
    if (++ticksSinceFlush >= TICKS_PER_FLUSH && unflushed) {
      flush();
    }
  }

  @Override
  public void flush() {
    ticksSinceFlush = 0;
    unflushed = false;
    call(
        "write",
        db -> {
          try (FlushOptions options =
              new FlushOptions().setWaitForFlush(false).setAllowWriteStall(true)) {
            db.flush(options);
          }
          return true;
        });
  }

  @Override
  public boolean sound() {
    return !closed && !corrupt;
  }

  /** Table files never change, so the copy has hard links to them. */
  @Override
  public @Nullable Checkpoint saveTo(Path copy) {
    return call(
            "save",
            db -> {
              Checkpoint reached = checkpoint; // First, so that the files have all of it.
              try (var saver = org.rocksdb.Checkpoint.create(db)) {
                saver.createCheckpoint(copy.toString());
              }
              return Optional.ofNullable(reached);
            })
        .orElse(null);
  }

  @Override
  public void replaceWith(Path files) {
    lock.writeLock().lock();
    try {
      if (closed) {
        throw closedFault();
      }
      closeDatabase();
      Directories.delete(directory);
      Files.move(files, directory, StandardCopyOption.ATOMIC_MOVE);
      open();
    } catch (IOException e) {
      throw new StoreFault("Cannot move %s to %s: %s".formatted(files, directory, e), false, e);
    } finally {
      lock.writeLock().unlock();
    }
  }

  @Override
  public void wipe() {
    lock.writeLock().lock();
    try {
      if (closed) {
        throw closedFault();
      }
      closeDatabase();
      Directories.delete(directory);
      corrupt = false;
      openDatabase();
    } catch (RocksDBException e) {
      throw fault("open", e);
    } finally {
      lock.writeLock().unlock();
    }
  }

  @Override
  public void close() {
    lock.writeLock().lock();
    try {
      if (closed) {
        return;
      }
      closed = true;
      try {
        closeDatabase();
        if (corrupt) {
          Directories.delete(directory);
        }
      } finally {
        onClosed.run();
      }
    } finally {
      lock.writeLock().unlock();
    }
  }

  private void closeDatabase() {
    RocksDB open = db;
    db = null;
    noteMetadata(0);
    if (open != null) {
      try {
        open.closeE(); // Flushes the memtable, since no log holds it.
      } catch (RocksDBException e) {
        LOG.warn(
            "The store in {} did not close cleanly; its changelog will fill it up: {}",
            directory,
            e.getMessage());
      }
    }
  }

  private <T> T call(String verb, Call<T> call) {
    lock.readLock().lock();
    try {
      if (db == null) {
        throw closedFault();
      }
      if (corrupt) {
        // It may lack an epoch that the task's cache takes for applied.
        throw new StoreFault("The store in " + directory + " is damaged.", true, null);
      }
      return call.on(db);
    } catch (RocksDBException e) {
      throw fault(verb, e);
    } finally {
      lock.readLock().unlock();
    }
  }

  private StoreFault closedFault() {
    return new StoreFault("The store in " + directory + " is closed.", false, null);
  }

  private StoreFault fault(String verb, RocksDBException e) {
    Status status = e.getStatus();
    boolean damaged = status != null && status.getCode() == Status.Code.Corruption;
    if (damaged) {
      corrupt = true;
    }
    String remedy =
        damaged
            ? "It is discarded."
            : outOfSpace(e)
                ? "The disk is full: free some space and start again."
                : "Check the disk, or delete the directory to have it rebuilt from its changelog.";
    return new StoreFault(
        "Cannot %s the store in %s: %s. %s".formatted(verb, directory, e.getMessage(), remedy),
        damaged,
        e);
  }

  /** Where RocksDB wraps one failure in another, as for its options file, only the text is left. */
  private static boolean outOfSpace(RocksDBException e) {
    return (e.getStatus() != null && e.getStatus().getSubCode() == Status.SubCode.NoSpace)
        || String.valueOf(e.getMessage()).contains("No space left on device");
  }
}
