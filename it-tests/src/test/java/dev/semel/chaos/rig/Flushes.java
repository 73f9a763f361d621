package dev.semel.chaos.rig;

import dev.semel.harness.Wait;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchKey;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Catches a worker while RocksDB writes a memtable to disk. */
public final class Flushes {
  /** With more tables in a store, the newest could be a compaction's. */
  private static final int MAX_TABLES = 4;

  private Flushes() {}

  /** Freezes the worker as each new file appears, and thaws it again if that was too late. */
  public static void freezeDuringOne(Worker worker) throws IOException, InterruptedException {
    try (var watcher = FileSystems.getDefault().newWatchService()) {
      for (Path store : worker.disk().stores()) {
        store.register(watcher, StandardWatchEventKinds.ENTRY_CREATE);
      }
      long deadline = System.nanoTime() + Wait.LIMIT.toNanos();
      while (System.nanoTime() - deadline < 0) {
        WatchKey key = watcher.poll(1, TimeUnit.SECONDS);
        if (key != null) {
          worker.freeze();
          Wait.sleep(Duration.ofMillis(50)); // Its threads stop as their system calls return.
          if (flushing((Path) key.watchable())) {
            return;
          }
          worker.thaw();
          key.pollEvents();
          key.reset();
        }
      }
    }
    throw new AssertionError("No flush of " + worker.name() + " was caught.");
  }

  /** A flush writes a table and then lists it in the manifest. */
  private static boolean flushing(Path store) {
    List<Path> tables = Disk.named(store, ".sst");
    return tables.size() > 1
        && tables.size() <= MAX_TABLES
        && lastWrite(tables).compareTo(lastWrite(Disk.named(store, "MANIFEST-"))) > 0;
  }

  private static FileTime lastWrite(List<Path> files) {
    return files.stream()
        .map(file -> Wait.unchecked(() -> Files.getLastModifiedTime(file)))
        .max(Comparator.naturalOrder())
        .orElseThrow();
  }
}
