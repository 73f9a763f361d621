package dev.semel.internal.store;

import dev.semel.internal.model.TaskId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDB;
import org.slf4j.LoggerFactory;

/** One RocksDB database per task, each in a directory named STAGE-PARTITION. */
public final class RocksStores implements Stores {
  private static final Pattern STORE_NAME = Pattern.compile("(.+)-(\\d{1,9})");

  /** Replaying fewer changelog records than this takes next to no time. */
  private static final int WORTH_TIDYING = 20_000;

  /** An empty file in a store's directory, whose time says since when the store has lain unused. */
  private static final String UNUSED = "unused";

  private final Path root;
  private final long budgetBytes;
  private final long packedBytes;
  private final Map<TaskId, Store> open = new HashMap<>();

  /** Made on first use, so that a pipeline without state never loads RocksDB. */
  private @Nullable RocksResources shared;

  private boolean closed;

  /**
   * Keeps stores under {@code root}.
   *
   * @param budgetBytes the native memory of all stores together
   * @param packedBytes the heap for their recent entries, which they share evenly. With none, each
   *     change goes straight to RocksDB
   */
  public RocksStores(Path root, long budgetBytes, long packedBytes) {
    this.packedBytes = packedBytes;
    this.root = root;
    this.budgetBytes = budgetBytes;
  }

  @Override
  public @Nullable Store tryOpen(TaskId task) {
    RocksStore store;
    synchronized (this) {
      if (closed || open.containsKey(task)) {
        return null;
      }
      store = new RocksStore(root.resolve(task.toString()), shared(), () -> forget(task));
      open.put(task, store);
    }
    try {
      clearUnused(task);
      store.open();
    } catch (RuntimeException e) {
      store.close();
      throw e;
    }
    if (packedBytes == 0) {
      return store;
    }
    Store buffered =
        new WriteBackStore(
            store, this::packedShareBytes, RocksResources.runBytes(budgetBytes), WORTH_TIDYING);
    synchronized (this) {
      open.replace(task, buffered);
    }
    return buffered;
  }

  /** Loads RocksDB on a thread of its own, while the caller waits for Kafka. */
  public void preload() {
    Thread loader = new Thread(this::loadQuietly, "semel-rocksdb-load");
    loader.setDaemon(true);
    loader.start();
  }

  private synchronized void loadQuietly() {
    try {
      if (!closed) {
        shared();
      }
    } catch (StoreFault e) {
      LoggerFactory.getLogger(RocksStores.class).debug("The first store will report this", e);
    }
  }

  private synchronized RocksResources shared() {
    if (shared == null) {
      shared = new RocksResources(budgetBytes);
    }
    return shared;
  }

  private synchronized long packedShareBytes() {
    return packedBytes / Math.max(1, open.size());
  }

  private synchronized void forget(TaskId task) {
    open.remove(task);
  }

  @Override
  public Set<TaskId> present() {
    Set<TaskId> tasks = new TreeSet<>();
    if (!Files.isDirectory(root)) {
      return tasks;
    }
    try (Stream<Path> directories = Files.list(root)) {
      directories
          .map(directory -> STORE_NAME.matcher(directory.getFileName().toString()))
          .filter(Matcher::matches)
          .forEach(name -> tasks.add(new TaskId(name.group(1), Integer.parseInt(name.group(2)))));
    } catch (IOException e) {
      throw new StoreFault("Cannot list the stores in " + root + ": " + e, false, e);
    }
    return tasks;
  }

  @Override
  public synchronized boolean isOpen(TaskId task) {
    return open.containsKey(task);
  }

  @Override
  public synchronized long unusedSince(TaskId task, long nowMillis) {
    Path note = unusedNote(task);
    if (closed || open.containsKey(task) || !Files.isDirectory(root.resolve(task.toString()))) {
      return nowMillis;
    }
    try {
      if (!Files.exists(note)) {
        Files.setLastModifiedTime(Files.createFile(note), FileTime.fromMillis(nowMillis));
      }
      return Files.getLastModifiedTime(note).toMillis();
    } catch (IOException e) {
      throw new StoreFault("Cannot write " + note + ": " + e, false, e);
    }
  }

  private void clearUnused(TaskId task) {
    Path note = unusedNote(task);
    try {
      if (Files.exists(note)) {
        Files.delete(note);
      }
    } catch (IOException e) {
      throw new StoreFault("Cannot delete " + note + ": " + e, false, e);
    }
  }

  private Path unusedNote(TaskId task) {
    return root.resolve(task.toString()).resolve(UNUSED);
  }

  @Override
  public synchronized void delete(TaskId task) {
    if (!closed && !open.containsKey(task)) {
      Directories.delete(root.resolve(task.toString()));
    }
  }

  /**
   * Returns that of RocksDB, as a number that rises with each release. A store must have been
   * opened.
   */
  public static int version() {
    RocksDB.Version version = RocksDB.rocksdbVersion();
    return version.getMajor() * 1_000 + version.getMinor();
  }

  /** Returns the native memory that the stores use together. */
  public synchronized long usedBytes() {
    return shared == null ? 0 : shared.usedBytes();
  }

  @Override
  public void close() {
    List<Store> remaining;
    synchronized (this) {
      closed = true;
      remaining = new ArrayList<>(open.values());
    }
    remaining.forEach(Store::close);
    synchronized (this) {
      if (shared != null) {
        shared.close();
        shared = null;
      }
    }
  }
}
