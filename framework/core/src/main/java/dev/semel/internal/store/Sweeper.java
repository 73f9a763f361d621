package dev.semel.internal.store;

import dev.semel.internal.model.Changes;
import java.util.Objects;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Passes what is dirty in a {@link WriteBackStore}'s table on to the disk. The store's lock for
 * writing guards it.
 *
 * <p>All that the table holds is committed, so an entry may reach the disk at any time. What must
 * wait is the checkpoint. A sweep goes over the table, oldest slab first, writing what is dirty; at
 * its end the disk has everything up to the checkpoint of its start, and gets that one. After a
 * crash the disk may thus hold some changes from beyond its checkpoint, which the changelog writes
 * again. For the same reason a sweep may miss an entry that has changed since it began.
 *
 * <p>Each {@code reached} below is the checkpoint of the table, and is null while that is empty.
 */
final class Sweeper {
  /** A sweep is done by the time that so many changes have come for each entry of the table. */
  private static final int CHANGES_PER_ENTRY_AND_SWEEP = 4;

  private static final int MIN_CHANGES_PER_SWEEP = 100_000;
  private static final int MAX_TICKS_PER_SWEEP = 20;
  private static final int SLABS_PER_WRITE = 8;

  /** Each ends in a flush, and many small files cost compactions. */
  private static final int MIN_TICKS_BETWEEN_TIDYINGS = 3;

  /** Few, since a commit may be waiting. */
  private static final int SLABS_PER_TIDY = 2;

  private final PackedTable table;
  private final Store disk;

  private @Nullable Checkpoint sweepBeganAt;
  private long sweepSlab;
  private long sweepEndSlab;
  private long runEndSlab;
  private double slabsOwed;
  private double sweptSinceTick;
  private long ticksSinceTidied = MIN_TICKS_BETWEEN_TIDYINGS;

  /** The changelog offset that the disk was last told to flush. */
  private long flushedOffset;

  Sweeper(PackedTable table, Store disk) {
    this.table = table;
    this.disk = disk;
    Checkpoint stored = disk.checkpoint();
    this.flushedOffset = stored == null ? 0 : stored.nextOffset();
  }

  /** Does the share of a sweep that so many changes call for. */
  void keepUpWith(int changes, Checkpoint reached) {
    long perSweep =
        Math.max(MIN_CHANGES_PER_SWEEP, (long) CHANGES_PER_ENTRY_AND_SWEEP * table.entries());
    sweep((double) changes / perSweep, reached);
  }

  void tick(@Nullable Checkpoint reached) {
    sweep(Math.max(0, 1.0 / MAX_TICKS_PER_SWEEP - sweptSinceTick), reached);
    sweptSinceTick = 0;
    ticksSinceTidied++;
  }

  /** Returns whether the disk lags by so many offsets, and was not tidied just now. */
  boolean worthTidying(long offsets, @Nullable Checkpoint reached) {
    return ticksSinceTidied >= MIN_TICKS_BETWEEN_TIDYINGS && lag(flushedOffset, reached) >= offsets;
  }

  /** Hurries a sweep, and flushes what it wrote. The benchmark is recovery-kept. */
  void tidy(@Nullable Checkpoint reached) {
    sweepSlabs(SLABS_PER_TIDY, reached);
    // A sweep that began long ago has gained little, and another follows at once.
    if (sweepBeganAt == null
        && 2 * lag(onDisk().nextOffset(), reached) <= lag(flushedOffset, reached)) {
      flush();
    }
  }

  /**
   * Sweeps a little, and returns whether the disk has got to {@code wanted}, or as far as it can.
   */
  boolean hurryTo(Checkpoint wanted, @Nullable Checkpoint reached) {
    sweepSlabs(SLABS_PER_TIDY, reached);
    Checkpoint stored = disk.checkpoint();
    return stored == null
        || stored.equals(reached)
        || (stored.nextOffset() >= wanted.nextOffset()
            && stored.caughtUpMillis() >= wanted.caughtUpMillis());
  }

  private static long lag(long offset, @Nullable Checkpoint reached) {
    return reached == null ? 0 : reached.nextOffset() - offset;
  }

  void flush() {
    disk.flush();
    flushedOffset = onDisk().nextOffset();
    ticksSinceTidied = 0;
  }

  /** Brings the disk level with the table. */
  void finish(Checkpoint reached) {
    writeBack(table.oldestSlab(), table.endSlab(), id -> true);
    disk.apply(new Changes(0), onDisk().nextOffset(), reached);
  }

  private void sweep(double share, @Nullable Checkpoint reached) {
    sweptSinceTick += share;
    slabsOwed += share * (table.endSlab() - table.oldestSlab());
    long slabs = (long) slabsOwed;
    slabsOwed -= (double) slabs;
    sweepSlabs(slabs, reached);
  }

  private void sweepSlabs(long count, @Nullable Checkpoint reached) {
    if (sweepBeganAt == null) {
      if (Objects.equals(reached, disk.checkpoint())) {
        return;
      }
      sweepBeganAt = reached;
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

  /**
   * Cleans the oldest slab, and now and then a run of up to so many bytes with it. Stores that
   * write in runs take turns with RocksDB's memory. Their files are then larger, and need about a
   * quarter of the compactions. The benchmark is ledger-large.
   */
  void cleanOldestSlab(long runBytes) {
    long oldest = table.oldestSlab();
    long end = oldest + 1;
    if (oldest >= runEndSlab) {
      long slabs = Math.min(runBytes / PackedTable.SLAB_BYTES, (table.endSlab() - oldest) / 2);
      runEndSlab = oldest + slabs;
      end = Math.max(end, runEndSlab);
    }
    writeAtOnce(oldest, end, id -> true);
  }

  void writeBack(long fromSlab, long toSlabExclusive, IntPredicate states) {
    for (long from = fromSlab; from < toSlabExclusive; from += SLABS_PER_WRITE) {
      writeAtOnce(from, Math.min(toSlabExclusive, from + SLABS_PER_WRITE), states);
    }
  }

  private void writeAtOnce(long fromSlab, long toSlabExclusive, IntPredicate states) {
    Changes dirty = new Changes(1 << 10);
    for (long slab = fromSlab; slab < toSlabExclusive; slab++) {
      table.takeDirty(slab, states, dirty); // Changes only status bytes, which no reader uses.
    }
    write(KeyOrder.roughly(dirty));
  }

  /** Writes changes, and leaves the disk's checkpoint where it is. */
  void write(Changes changes) {
    if (changes.size() > 0) {
      disk.apply(changes, onDisk().nextOffset(), onDisk());
    }
  }

  private Checkpoint onDisk() {
    return Objects.requireNonNull(disk.checkpoint());
  }
}
