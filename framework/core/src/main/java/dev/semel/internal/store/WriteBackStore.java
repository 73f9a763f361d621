package dev.semel.internal.store;

import dev.semel.internal.model.Changes;
import dev.semel.internal.model.Hashing;
import dev.semel.internal.model.StateIds;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Keeps a store's recently written entries in memory, and passes them on to the disk behind it at
 * leisure. RocksDB costs microseconds for each read and each write; this answers a read in a
 * fraction of that, and folds several writes of a key into one. The benchmark is aggregate-2m.
 *
 * <p>The disk's checkpoint lags the table's, and a {@link Sweeper} moves it on.
 *
 * <p>The table has no order. So once a state has been scanned, its changes go straight to the disk.
 */
public final class WriteBackStore implements Store {
  /** About as many as stay in the processor's cache between being warmed and being used. */
  private static final int KEYS_PER_LOCK = 256;

  private static final int KEYS_PER_LOAD = 2_048;
  private static final long PAUSE_IN_SWEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  @SuppressWarnings("StaticAssignmentOfThrowable") // There may be no memory to make it later.
  private static final StoreFault INTERRUPTED =
      new StoreFault("A write to the store was cut short.", false, null);

  private final Store disk;
  private final LongSupplier shareBytes;
  private final long runBytes;
  private final long tidyFromOffsets;

  /** Held while the table is used, and never for long. */
  private final Object reading = new Object();

  /** Held, before {@link #reading}, by whoever changes the table or the disk. Guards all below. */
  private final Object writing = new Object();

  private PackedTable table = new PackedTable();
  private Coverage coverage = new Coverage();
  private Sweeper sweeper;
  private volatile BitSet scannedStates = new BitSet();
  private volatile @Nullable Checkpoint checkpoint;

  /** The batch that is being applied, or else an empty one, which keeps no memory. */
  private volatile Applied applied = new Applied(new Changes(0));

  /** Once set, the table may hold clean entries that the disk lacks, and must not be used. */
  private volatile @Nullable StoreFault fault;

  /**
   * Puts a table in front of a store.
   *
   * @param shareBytes how large the table may be, which changes as stores open and close
   * @param runBytes the most that a full table writes to the disk at once
   * @param tidyFromOffsets how far the disk must lag for {@link #tidy} to do anything
   */
  public WriteBackStore(Store disk, LongSupplier shareBytes, long runBytes, long tidyFromOffsets) {
    this.runBytes = runBytes;
    this.tidyFromOffsets = tidyFromOffsets;
    this.disk = disk;
    this.shareBytes = shareBytes;
    this.checkpoint = disk.checkpoint();
    this.sweeper = new Sweeper(table, disk);
  }

  @Override
  public @Nullable Checkpoint checkpoint() {
    return checkpoint;
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // UNKNOWN is told from an empty value by identity.
  public byte @Nullable [] get(byte[] key) {
    byte[] value;
    synchronized (reading) {
      checkUsable();
      value = fromTable(key, Hashing.of(key));
    }
    return value == PackedTable.UNKNOWN ? noteIfMissing(key, disk.get(key)) : value;
  }

  @SuppressWarnings("ReferenceEquality")
  private byte @Nullable [] fromTable(byte[] key, int hash) {
    byte[] value = table.get(key, hash);
    return value == PackedTable.UNKNOWN && coverage.rulesOut(StateIds.of(key, 0), hash)
        ? null
        : value;
  }

  private byte @Nullable [] noteIfMissing(byte[] key, byte @Nullable [] fromDisk) {
    int state = StateIds.of(key, 0);
    if (fromDisk == null && !scannedStates.get(state)) {
      synchronized (reading) {
        coverage.missed(state);
      }
    }
    return fromDisk;
  }

  @Override
  public List<byte @Nullable []> getAll(List<byte[]> keys) {
    List<byte @Nullable []> values = new ArrayList<>(keys.size());
    List<byte[]> unknown = new ArrayList<>();
    int[] hashes = new int[Math.min(KEYS_PER_LOCK, keys.size())];
    for (int from = 0; from < keys.size(); from += hashes.length) {
      int count = Math.min(hashes.length, keys.size() - from);
      for (int i = 0; i < count; i++) {
        hashes[i] = Hashing.of(keys.get(from + i));
      }
      synchronized (reading) {
        checkUsable();
        table.warm(hashes, count);
        for (int i = 0; i < count; i++) {
          values.add(fromTable(keys.get(from + i), hashes[i]));
          if (values.get(from + i) == PackedTable.UNKNOWN) {
            unknown.add(keys.get(from + i));
          }
        }
      }
    }
    if (!unknown.isEmpty()) {
      var fromDisk = disk.getAll(unknown).iterator();
      for (int i = 0; i < values.size(); i++) {
        if (values.get(i) == PackedTable.UNKNOWN) {
          values.set(i, noteIfMissing(keys.get(i), fromDisk.next()));
        }
      }
    }
    return values;
  }

  @Override
  public Changes scan(byte[] from, byte[] toExclusive, int limit) {
    int first = StateIds.of(from, 0);
    int last = StateIds.of(toExclusive, 0);
    if (first != last || !scannedStates.get(first)) {
      change(
          () -> {
            sweeper.writeBack(table.oldestSlab(), table.endSlab(), id -> id >= first && id <= last);
            if (first == last) {
              BitSet more = (BitSet) scannedStates.clone();
              more.set(first);
              scannedStates = more;
            }
          });
    }
    checkUsable();
    return disk.scan(from, toExclusive, limit);
  }

  /**
   * Reads while epochs are applied, and then lays those over what it has read. If they have deleted
   * so much that the page falls short, or a range, it reads again, and twice as far.
   */
  @Override
  public Changes peek(byte[] from, byte[] toExclusive, int limit, long maxBytes) {
    for (double reach = 1; ; reach *= 2) {
      Applied first = applied;
      // These casts saturate.
      Page loose = new Page(from, toExclusive, (int) (limit * reach), (long) (maxBytes * reach));
      Changes read = readLoosely(loose);
      byte[] end = loose.endOf(read);
      Applied last = applied;
      if (first.deletesWithin(last, from, end)) {
        change(() -> {}); // Waits for its end, since no range can be laid over a page.
        continue;
      }
      Changes page = first.layOver(read, last, from, end, limit, maxBytes);
      if (Page.full(page, limit, maxBytes) || Arrays.compareUnsigned(end, toExclusive) >= 0) {
        return page;
      }
    }
  }

  /**
   * Goes over the table a slab at a time, and only then to the disk. An entry that leaves a slab
   * meanwhile is in a later one, or on the disk.
   */
  private Changes readLoosely(Page page) {
    for (long slab = 0; ; slab++) {
      synchronized (reading) {
        checkUsable();
        slab = Math.max(slab, table.oldestSlab());
        if (slab >= table.endSlab()) {
          break;
        }
        table.readInto(slab, page);
      }
      LockSupport.parkNanos(1); // The monitor is not fair, and processing needs it.
    }
    return page.over(disk);
  }

  /** Has the disk list the keys, and leaves the state in the table. */
  @Override
  public void expandRanges(Changes changes, Consumer<Changes> pages) {
    if (!changes.deletedRanges().isEmpty()) {
      BitSet states = new BitSet();
      changes.deletedRanges().forEach(range -> states.set(StateIds.of(range.from(), 0)));
      change(() -> sweeper.writeBack(table.oldestSlab(), table.endSlab(), states::get));
      disk.expandRanges(changes, pages);
    }
  }

  @Override
  public void apply(Changes changes, long fromOffset, Checkpoint reached) {
    apply(changes, fromOffset, reached, changes.size());
  }

  /** Writes only what the table has no room for. The benchmark is recovery-lost. */
  @Override
  public void applyInBulk(Changes changes, long fromOffset, Checkpoint reached) {
    change(disk::expectBurst);
    apply(changes, fromOffset, reached, 0);
  }

  private void apply(Changes changes, long fromOffset, Checkpoint reached, int sweptFor) {
    checkUsable(); // First: after a failed write, the caller and the store disagree on its end.
    Checkpoint.checkContinues(checkpoint, fromOffset, reached);
    change(
        () -> {
          if (disk.checkpoint() == null) {
            disk.apply(
                new Changes(0),
                0,
                new Checkpoint(reached.changelogId(), 0, reached.caughtUpMillis()));
          }
          loadAPage();
          applied = applied.then(changes);
          absorb(changes);
          expandRanges(
              changes,
              deletions -> {
                absorb(deletions);
                evict();
              });
          applied = applied.then(new Changes(0));
          checkpoint = reached;
          sweeper.keepUpWith(sweptFor, reached);
          evict();
        });
  }

  private void absorb(Changes changes) {
    BitSet scanned = scannedStates;
    Changes direct = new Changes(0);
    int[] hashes = new int[KEYS_PER_LOCK];
    for (int from = 0; from < changes.size(); from += hashes.length) {
      int count = Math.min(hashes.length, changes.size() - from);
      for (int i = 0; i < count; i++) {
        hashes[i] = Hashing.of(changes.key(from + i));
      }
      synchronized (reading) {
        table.warm(hashes, count);
        boolean evicted = false;
        for (int i = 0; i < count; i++) {
          byte[] key = changes.key(from + i);
          byte[] value = changes.value(from + i);
          int state = StateIds.of(key, 0);
          if (!PackedTable.fits(key, value) || scanned.get(state)) {
            evicted |= table.remove(key, hashes[i]);
            coverage.lost(state);
            direct.add(key, value);
          } else {
            table.put(key, hashes[i], value, coverage.rulesOut(state, hashes[i]));
          }
        }
        if (evicted) {
          // Under the lock, or a query would find the key in neither place.
          sweeper.write(direct);
          direct = new Changes(0);
        }
      }
    }
    sweeper.write(direct);
  }

  private void loadAPage() {
    byte[] from;
    synchronized (reading) {
      from = coverage.loadFrom();
    }
    if (from == null) {
      return;
    }
    int state = StateIds.of(from, 0);
    boolean room = table.bytes() < shareBytes.getAsLong() * 3 / 4;
    // A page that ends for its bytes has an entry that does not fit.
    Changes page =
        room
            ? disk.peek(
                from,
                StateIds.startOf(state + 1),
                KEYS_PER_LOAD,
                (long) KEYS_PER_LOAD * PackedTable.MAX_ENTRY_BYTES)
            : new Changes(0);
    synchronized (reading) {
      for (int i = 0; i < page.size(); i++) {
        room &= PackedTable.fits(page.key(i), page.value(i));
        if (room) {
          table.load(page.key(i), Hashing.of(page.key(i)), page.value(i));
        }
      }
      if (room) {
        coverage.loaded(page, page.size() == KEYS_PER_LOAD);
      } else {
        coverage.lost(state);
      }
    }
  }

  private void evict() {
    long share = Math.min(shareBytes.getAsLong(), PackedTable.MAX_BYTES);
    synchronized (reading) {
      coverage.review(share);
    }
    while (table.wasteful()
        || (table.bytes() + coverage.bytes() > share && table.oldestSlab() < table.endSlab())) {
      sweeper.cleanOldestSlab(table.wasteful() ? 0 : runBytes);
      synchronized (reading) {
        if (table.wasteful()) {
          table.recycleOldestSlab();
        } else {
          table.dropOldestSlab((state, hash) -> coverage.evicted(state, hash, share));
        }
      }
    }
  }

  @Override
  public void tick() {
    change(
        () -> {
          sweeper.tick(checkpoint);
          loadAPage();
          evict();
          disk.tick();
        });
  }

  @Override
  public boolean tidy() {
    synchronized (writing) {
      if (!sweeper.worthTidying(tidyFromOffsets, checkpoint)) {
        return false;
      }
      change(() -> sweeper.tidy(checkpoint));
      return sweeper.worthTidying(tidyFromOffsets, checkpoint);
    }
  }

  /** Only as far as the last sweep got. */
  @Override
  public void flush() {
    change(() -> sweeper.flush());
  }

  @Override
  public boolean sound() {
    return fault == null && disk.sound();
  }

  @Override
  public void wipe() {
    synchronized (writing) {
      disk.wipe();
      forgetTable();
      checkpoint = null;
    }
  }

  /** Sweeps first, a little at a time, so that no commit waits long. */
  @Override
  public @Nullable Checkpoint saveTo(Path directory) {
    Checkpoint wanted = checkpoint;
    for (AtomicBoolean reached = new AtomicBoolean(wanted == null); !reached.get(); ) {
      change(() -> reached.set(sweeper.hurryTo(Objects.requireNonNull(wanted), checkpoint)));
      LockSupport.parkNanos(PAUSE_IN_SWEEP_NANOS);
    }
    return disk.saveTo(directory);
  }

  @Override
  public void replaceWith(Path directory) {
    change(
        () -> {
          disk.replaceWith(directory);
          forgetTable();
          checkpoint = disk.checkpoint();
        });
  }

  private void forgetTable() {
    synchronized (reading) {
      table = new PackedTable();
      coverage = new Coverage();
    }
    sweeper = new Sweeper(table, disk);
  }

  @Override
  public void close() {
    synchronized (writing) {
      try {
        Checkpoint reached = checkpoint;
        if (fault == null && reached != null) {
          sweeper.finish(reached);
        }
      } catch (StoreFault e) {
        LoggerFactory.getLogger(WriteBackStore.class)
            .warn("{} Its changelog will fill it up.", e.getMessage());
      } finally {
        fault = new StoreFault("The store is closed.", false, null);
        forgetTable();
        disk.close();
      }
    }
  }

  private void change(Runnable change) {
    synchronized (writing) {
      checkUsable();
      try {
        change.run();
      } catch (Throwable e) {
        // Of any kind, running out of memory too: close must not vouch for what was marked clean.
        fault = e instanceof StoreFault known ? known : INTERRUPTED;
        throw e;
      }
    }
  }

  private void checkUsable() {
    StoreFault known = fault;
    if (known != null) {
      throw known;
    }
  }
}
