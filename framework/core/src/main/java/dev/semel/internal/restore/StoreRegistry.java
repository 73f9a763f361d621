package dev.semel.internal.restore;

import dev.semel.internal.model.TaskId;
import dev.semel.internal.settings.Identity;
import dev.semel.internal.store.Store;
import dev.semel.internal.store.Stores;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * Passes an instance's open stores between its workers' tenures and its {@link StandbyLoop}, so
 * that a promotion, a rewind or a move between two workers closes nothing and keeps all that is in
 * memory. A store has one writer at a time: the tenure that took it, or else the standby loop.
 * Thread-safe.
 */
public final class StoreRegistry {
  /** A store for as long as it lies here. */
  static final class Entry {
    final TaskId task;
    final Store store;
    private boolean taken;

    private Entry(TaskId task, Store store) {
      this.task = task;
      this.store = store;
    }

    /** Runs {@code use} unless the store has been taken, which it cannot be meanwhile. */
    synchronized void ifHere(Runnable use) {
      if (!taken) {
        use.run();
      }
    }

    synchronized boolean taken() {
      return taken;
    }

    private synchronized boolean take() {
      boolean first = !taken;
      taken = true;
      return first;
    }
  }

  private final Stores stores;
  private final Map<TaskId, Entry> entries = new ConcurrentSkipListMap<>();
  private final Map<Identity, Set<TaskId>> wishes = new ConcurrentHashMap<>();
  private final Set<TaskId> warm = ConcurrentHashMap.newKeySet();

  /** The tasks whose tenure began with no store, until they are warm. */
  private final Set<TaskId> fromNothing = ConcurrentHashMap.newKeySet();

  private volatile Runnable onChange = () -> {};

  public StoreRegistry(Stores stores) {
    this.stores = stores;
  }

  /** Returns the task's store for a tenure, or null while an earlier one still has it. */
  public @Nullable Store take(TaskId task) {
    Entry entry = entries.get(task);
    if (entry != null && remove(entry)) {
      return entry.store;
    }
    if (!stores.present().contains(task)) {
      fromNothing.add(task);
    }
    return stores.tryOpen(task);
  }

  /** Takes back the store of a tenure that has ended. One with a fault is closed. */
  public void putBack(TaskId task, Store store) {
    fromNothing.remove(task);
    if (store.sound()) {
      entries.put(task, new Entry(task, store));
      onChange.run();
    } else {
      warm.remove(task);
      store.close();
    }
  }

  /** Returns the task's entry, opening its store if need be, or null while a tenure has it. */
  @Nullable Entry open(TaskId task) {
    Entry entry = entries.get(task);
    Store store = entry == null ? stores.tryOpen(task) : null;
    if (store != null) {
      entry = new Entry(task, store);
      entries.put(task, entry);
    }
    return entry;
  }

  /** Closes the store, unless a tenure has taken it. */
  void close(Entry entry) {
    if (remove(entry)) {
      warm.remove(entry.task);
      entry.store.close();
    }
  }

  private boolean remove(Entry entry) {
    return entry.take() && entries.remove(entry.task, entry);
  }

  Collection<Entry> entries() {
    return List.copyOf(entries.values());
  }

  /** Replaces the tasks that a worker wants standbys for. */
  public void wish(Identity worker, Set<TaskId> tasks) {
    Set<TaskId> before = wishes.put(worker, tasks);
    if (!tasks.equals(before == null ? Set.of() : before)) {
      onChange.run();
    }
  }

  Set<TaskId> wished() {
    Set<TaskId> all = new TreeSet<>();
    wishes.values().forEach(all::addAll);
    return all;
  }

  /** Sets what is told of a new wish or a store that has come back. */
  void onChange(Runnable listener) {
    onChange = listener;
  }

  /** Notes whether the task could run here at once. Only placement depends on it. */
  public void setWarm(TaskId task, boolean isWarm) {
    if (isWarm) {
      warm.add(task);
      fromNothing.remove(task);
    } else {
      warm.remove(task);
    }
  }

  public Set<TaskId> warm() {
    return warm;
  }

  /** Returns the tasks that have a store on disk, but for those that a tenure is only beginning. */
  public Set<TaskId> stored() {
    Set<TaskId> tasks = new TreeSet<>(stores.present());
    tasks.removeAll(fromNothing);
    return tasks;
  }

  /** Returns the tasks that have a store on disk which is not open. */
  Set<TaskId> closed() {
    Set<TaskId> tasks = new TreeSet<>(stores.present());
    tasks.removeIf(stores::isOpen);
    return tasks;
  }

  long unusedSince(TaskId task, long nowMillis) {
    return stores.unusedSince(task, nowMillis);
  }

  /** Deletes a store that is not open. */
  void delete(TaskId task) {
    stores.delete(task);
  }
}
