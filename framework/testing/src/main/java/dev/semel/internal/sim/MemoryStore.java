package dev.semel.internal.sim;

import dev.semel.internal.model.Changes;
import dev.semel.internal.sim.world.Hazards;
import dev.semel.internal.store.Checkpoint;
import dev.semel.internal.store.Store;
import dev.semel.internal.store.StoreFault;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Stands in for RocksDB: whole batches in order, of which a crash keeps some prefix. */
final class MemoryStore implements Store {
  static final String DAMAGE = "its store turns out to be damaged";

  private record Batch(Changes changes, Checkpoint reached) {}

  /** What a store leaves on its disk. */
  static final class Files {
    private final List<Batch> batches = new ArrayList<>();
    private int flushed;

    int unflushed() {
      return batches.size() - flushed;
    }

    void loseLast(int count) {
      batches.subList(batches.size() - count, batches.size()).clear();
      flushed = batches.size();
    }
  }

  private final Files files;
  private final Hazards hazards;
  private final Runnable onClosed;
  private final NavigableMap<byte[], byte[]> entries = new TreeMap<>(Arrays::compareUnsigned);
  private boolean damaged;
  private boolean closed;

  MemoryStore(Files files, Hazards hazards, Runnable onClosed) {
    this.files = files;
    this.hazards = hazards;
    this.onClosed = onClosed;
    files.batches.forEach(batch -> write(batch.changes));
  }

  @Override
  public @Nullable Checkpoint checkpoint() {
    return files.batches.isEmpty() ? null : files.batches.get(files.batches.size() - 1).reached;
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    check();
    return entries.get(key);
  }

  @Override
  public List<byte @Nullable []> getAll(List<byte[]> keys) {
    damaged = damaged || hazards.fails(DAMAGE);
    return keys.stream().map(this::get).toList();
  }

  @Override
  public Changes scan(byte[] from, byte[] toExclusive, int limit) {
    check();
    Changes page = new Changes(1);
    // A stream of a part of the map would first count all of that.
    var range = entries.subMap(from, toExclusive).entrySet().iterator();
    while (range.hasNext() && page.size() < limit) {
      var entry = range.next();
      page.add(entry.getKey(), entry.getValue());
    }
    return page;
  }

  @Override
  public void apply(Changes changes, long fromOffset, Checkpoint reached) {
    damaged = damaged || hazards.fails(DAMAGE);
    check();
    Checkpoint.checkContinues(checkpoint(), fromOffset, reached);
    files.batches.add(new Batch(changes, reached));
    write(changes);
  }

  private void write(Changes changes) {
    for (int i = 0; i < changes.size(); i++) {
      byte[] value = changes.value(i);
      if (value == null) {
        entries.remove(changes.key(i));
      } else {
        entries.put(changes.key(i), value);
      }
    }
  }

  @Override
  public void tick() {
    flush();
  }

  @Override
  public void flush() {
    files.flushed = files.batches.size();
  }

  @Override
  public boolean sound() {
    return !closed && !damaged;
  }

  @Override
  public void wipe() {
    files.loseLast(files.batches.size());
    entries.clear();
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      files.loseLast(damaged ? files.batches.size() : 0);
      onClosed.run();
    }
  }

  private void check() {
    if (closed || damaged) {
      throw new StoreFault(
          closed ? "The store is closed." : "The store is damaged.", damaged, null);
    }
  }
}
