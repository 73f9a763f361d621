package dev.semel.internal.sim;

import dev.semel.internal.model.TaskId;
import dev.semel.internal.sim.world.Hazards;
import dev.semel.internal.sim.world.World;
import dev.semel.internal.store.Store;
import dev.semel.internal.store.Stores;
import dev.semel.internal.store.WriteBackStore;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One host's state directory, which outlives its processes. */
final class Disk {
  /** Few, so that short runs tidy too. */
  private static final int TIDY_FROM_OFFSETS = 5;

  private final Map<TaskId, MemoryStore.Files> stores = new TreeMap<>();
  private final Map<TaskId, Long> unusedSinceMillis = new TreeMap<>();

  /** Returns one process's stores. Each has the production write-back table in front of it. */
  Stores mount(Hazards hazards, long packedBytes) {
    Map<TaskId, Store> open = new TreeMap<>();
    return new Stores() {
      @Override
      public @Nullable Store tryOpen(TaskId task) {
        if (open.containsKey(task)) {
          return null;
        }
        unusedSinceMillis.remove(task);
        MemoryStore.Files files = stores.computeIfAbsent(task, unused -> new MemoryStore.Files());
        Store store =
            new WriteBackStore(
                new MemoryStore(files, hazards, () -> open.remove(task)),
                () -> packedBytes,
                packedBytes / 2,
                TIDY_FROM_OFFSETS);
        open.put(task, store);
        return store;
      }

      @Override
      public Set<TaskId> present() {
        return stores.keySet();
      }

      @Override
      public boolean isOpen(TaskId task) {
        return open.containsKey(task);
      }

      @Override
      public long unusedSince(TaskId task, long nowMillis) {
        return isOpen(task)
            ? nowMillis
            : unusedSinceMillis.computeIfAbsent(task, first -> nowMillis);
      }

      @Override
      public void delete(TaskId task) {
        if (!isOpen(task)) {
          stores.remove(task);
        }
      }

      @Override
      public void close() {
        List.copyOf(open.values()).forEach(Store::close);
      }
    };
  }

  /** Returns what is on the disk of a task's store, if it has one. */
  @Nullable Store inspect(TaskId task) {
    MemoryStore.Files files = stores.get(task);
    return files == null ? null : new MemoryStore(files, Hazards.NONE, () -> {});
  }

  /** Loses some of what was not flushed. */
  void crash(World world) {
    stores.values().forEach(files -> files.loseLast(world.below(files.unflushed() + 1)));
  }
}
