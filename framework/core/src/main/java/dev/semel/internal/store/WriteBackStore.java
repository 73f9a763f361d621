package dev.semel.internal.store;

import dev.semel.internal.model.Changes;
import dev.semel.internal.model.Hashing;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntPredicate;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Keeps a store's recently written entries in memory, and passes them on to the disk behind it at
 * leisure. RocksDB costs microseconds for each read and each write; this answers a read in a
 * fraction of that, and folds several writes of a key into one. The benchmark is aggregate-2m.
 *
 * <p>All that it holds is committed, so an entry may reach the disk at any time. What must wait is
 * the checkpoint. A sweep goes over the table, oldest slab first, writing what is dirty; at its end
 * the disk has everything up to the checkpoint of its start, and gets that one. After a crash the
 * disk may thus hold some changes from beyond its checkpoint, which the changelog writes again. For
 * the same reason a sweep may miss an entry that has changed since it began.
 *
 * <p>The table has no order. So once a state has been scanned, its changes go straight to the disk.
 */
public final class WriteBackStore implements Store {
  /** A sweep is done by the time that so many changes have come for each entry of the table. */
  private static final int CHANGES_PER_ENTRY_AND_SWEEP = 4;

  private static final int MIN_CHANGES_PER_SWEEP = 100_000;
  private static final int MAX_TICKS_PER_SWEEP = 20;
  private static final int SLABS_PER_WRITE = 8;

  /** Each ends in a flush, and many small files cost compactions. */
  private static final int MIN_TICKS_BETWEEN_TIDYINGS = 3;

  /** Few, since a commit may be waiting. */
  private static final int SLABS_PER_TIDY = 2;

  /** About as many as stay in the processor's cache between being warmed and being used. */
  private static final int KEYS_PER_LOCK = 256;

  private static final int KEYS_PER_LOAD = 2_048;

  @SuppressWarnings("StaticAssignmentOfThrowable") // There may be no memory to make it later.
  private static final StoreFault INTERRUPTED =
      new StoreFault("A write to the store was cut short.", false, null);

  private final Store disk;
  private final LongSupplier shareBytes;
  private final long tidyFromOffsets;

  /** Held while the table is used, and never for long. */
  private final Object reading = new Object();

  /** Held, before {@link #reading}, by whoever changes the table or the disk. Guards all below. */
  private final Object writing = new Object();

  private PackedTable table = new PackedTable();
  private Coverage coverage = new Coverage();
  private volatile BitSet scannedStates = new BitSet();
  private volatile @Nullable Checkpoint checkpoint;

  /** Once set, the table may hold clean entries that the disk lacks, and must not be used. */
  private volatile @Nullable StoreFault fault;

  private @Nullable Checkpoint sweepBeganAt;
  private long sweepSlab;
  private long sweepEndSlab;
  private double slabsOwed;
  private double sweptSinceTick;
  private long ticksSinceTidied = MIN_TICKS_BETWEEN_TIDYINGS;

  /** The changelog offset that the disk was last told to flush. */
  private long flushedOffset;

  /**
   * Puts a table in front of a store.
   *
   * @param shareBytes how large the table may be, which changes as stores open and close
   * @param tidyFromOffsets how far the disk must lag for {@link #tidy} to do anything
   */
  public WriteBackStore(Store disk, LongSupplier shareBytes, long tidyFromOffsets) {
    this.tidyFromOffsets = tidyFromOffsets;
    this.disk = disk;
    this.shareBytes = shareBytes;
    Checkpoint stored = disk.checkpoint();
    this.checkpoint = stored;
    this.flushedOffset = stored == null ? 0 : stored.nextOffset();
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
    return value == PackedTable.UNKNOWN && coverage.whole(PackedTable.stateId(key, 0))
        ? null
        : value;
  }

  private byte @Nullable [] noteIfMissing(byte[] key, byte @Nullable [] fromDisk) {
    int state = PackedTable.stateId(key, 0);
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
    int first = PackedTable.stateId(from, 0);
    int last = PackedTable.stateId(toExclusive, 0);
    if (first != last || !scannedStates.get(first)) {
      change(
          () -> {
            writeBack(table.oldestSlab(), table.endSlab(), id -> id >= first && id <= last);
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
   * Goes over the table a slab at a time, and only then to the disk. An entry that leaves a slab
   * meanwhile is in a later one, or on the disk.
   */
  @Override
  public Changes peek(byte[] from, byte[] toExclusive, int limit, long maxBytes) {
    Page page = new Page(from, toExclusive, limit, maxBytes);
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

  @Override
  public void apply(Changes changes, long fromOffset, Checkpoint reached) {
    apply(changes, fromOffset, reached, changes.size());
  }

  /** Writes only what the table has no room for. The benchmark is recovery-lost. */
  @Override
  public void applyInBulk(Changes changes, long fromOffset, Checkpoint reached) {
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
          absorb(changes);
          checkpoint = reached;
          long perSweep =
              Math.max(MIN_CHANGES_PER_SWEEP, (long) CHANGES_PER_ENTRY_AND_SWEEP * table.entries());
          sweep((double) sweptFor / perSweep);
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
          int state = PackedTable.stateId(key, 0);
          if (!PackedTable.fits(key, value) || scanned.get(state)) {
            evicted |= table.remove(key, hashes[i]);
            coverage.lost(state);
            direct.add(key, value);
          } else {
            table.put(key, hashes[i], value, coverage.whole(state));
          }
        }
        if (evicted) {
          // Under the lock, or a query would find the key in neither place.
          write(direct);
          direct = new Changes(0);
        }
      }
    }
    write(direct);
  }

  private void loadAPage() {
    byte[] from;
    synchronized (reading) {
      from = coverage.loadFrom();
    }
    if (from == null) {
      return;
    }
    int state = PackedTable.stateId(from, 0);
    boolean room = table.bytes() < shareBytes.getAsLong() * 3 / 4;
    // A page that ends for its bytes has an entry that does not fit.
    Changes page =
        room
            ? disk.peek(
                from,
                Coverage.startOf(state + 1),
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

  /** Does this share of a sweep. */
  private void sweep(double share) {
    sweptSinceTick += share;
    slabsOwed += share * (table.endSlab() - table.oldestSlab());
    long slabs = (long) slabsOwed;
    slabsOwed -= (double) slabs;
    sweepSlabs(slabs);
  }

  private void sweepSlabs(long count) {
    if (sweepBeganAt == null) {
      if (Objects.equals(checkpoint, disk.checkpoint())) {
        return;
      }
      sweepBeganAt = checkpoint;
      sweepSlab = table.oldestSlab();
      sweepEndSlab = table.endSlab();
    }
    long from = Math.max(sweepSlab, table.oldestSlab());
    sweepSlab = Math.min(sweepEndSlab, from + count);
    writeBack(from, sweepSlab, id -> true);
    if (sweepSlab == sweepEndSlab) {
      disk.apply(new Changes(0), onDisk().nextOffset(), Objects.requireNonNull(sweepBeganAt));
      sweepBeganAt = null;
    }
  }

  private void evict() {
    long share = Math.min(shareBytes.getAsLong(), PackedTable.MAX_BYTES);
    while (table.wasteful() || (table.bytes() > share && table.oldestSlab() < table.endSlab())) {
      writeBack(table.oldestSlab(), table.oldestSlab() + 1, id -> true);
      synchronized (reading) {
        if (table.wasteful()) {
          table.recycleOldestSlab();
        } else {
          table.dropOldestSlab(coverage::lost);
        }
      }
    }
  }

  private void writeBack(long fromSlab, long toSlabExclusive, IntPredicate states) {
    for (long from = fromSlab; from < toSlabExclusive; from += SLABS_PER_WRITE) {
      Changes dirty = new Changes(1 << 10);
      for (long slab = from; slab < Math.min(toSlabExclusive, from + SLABS_PER_WRITE); slab++) {
        table.takeDirty(slab, states, dirty); // Changes only status bytes, which no reader uses.
      }
      write(dirty);
    }
  }

  private void write(Changes changes) {
    if (changes.size() > 0) {
      disk.apply(changes, onDisk().nextOffset(), onDisk());
    }
  }

  private Checkpoint onDisk() {
    return Objects.requireNonNull(disk.checkpoint());
  }

  @Override
  public void tick() {
    change(
        () -> {
          sweep(Math.max(0, 1.0 / MAX_TICKS_PER_SWEEP - sweptSinceTick));
          sweptSinceTick = 0;
          ticksSinceTidied++;
          loadAPage();
          evict();
          disk.tick();
        });
  }

  /** Hurries a sweep, and flushes what it wrote. The benchmark is recovery-kept. */
  @Override
  public boolean tidy() {
    synchronized (writing) {
      if (!worthTidying()) {
        return false;
      }
      change(
          () -> {
            sweepSlabs(SLABS_PER_TIDY);
            // A sweep that began long ago has gained little, and another follows at once.
            if (sweepBeganAt == null
                && 2 * offsetsBeyond(onDisk().nextOffset()) <= offsetsBeyond(flushedOffset)) {
              flush();
            }
          });
      return worthTidying();
    }
  }

  private boolean worthTidying() {
    return ticksSinceTidied >= MIN_TICKS_BETWEEN_TIDYINGS
        && offsetsBeyond(flushedOffset) >= tidyFromOffsets;
  }

  private long offsetsBeyond(long offset) {
    Checkpoint reached = checkpoint;
    return reached == null ? 0 : reached.nextOffset() - offset;
  }

  /** Only as far as the last sweep got. */
  @Override
  public void flush() {
    change(
        () -> {
          disk.flush();
          flushedOffset = onDisk().nextOffset();
          ticksSinceTidied = 0;
        });
  }

  @Override
  public boolean sound() {
    return fault == null && disk.sound();
  }

  @Override
  public void wipe() {
    synchronized (writing) {
      disk.wipe();
      synchronized (reading) {
        table = new PackedTable();
        coverage = new Coverage();
      }
      checkpoint = null;
      sweepBeganAt = null;
      flushedOffset = 0;
    }
  }

  @Override
  public void close() {
    synchronized (writing) {
      try {
        Checkpoint reached = checkpoint;
        if (fault == null && reached != null) {
          writeBack(table.oldestSlab(), table.endSlab(), id -> true);
          disk.apply(new Changes(0), onDisk().nextOffset(), reached);
        }
      } catch (StoreFault e) {
        LoggerFactory.getLogger(WriteBackStore.class)
            .warn("{} Its changelog will fill it up.", e.getMessage());
      } finally {
        fault = new StoreFault("The store is closed.", false, null);
        synchronized (reading) {
          table = new PackedTable();
        }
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
