package dev.semel.chaos.rig;

import dev.semel.harness.Directories;
import dev.semel.harness.Wait;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/** A worker's state directory. Use it only while the worker is down or frozen. */
public record Disk(Path root, String pipeline) {
  public void lose() {
    Directories.delete(root);
  }

  public void copyTo(Disk other) {
    Directories.copy(root, other.root);
  }

  /** Inverts a byte in every kilobyte of the first half of each table, and returns their number. */
  public int corruptTables() {
    return corrupt(".sst");
  }

  /** Does the same to the files that list the tables, without which a store cannot open. */
  public int corruptManifests() {
    return corrupt("MANIFEST-");
  }

  private int corrupt(String namePart) {
    List<Path> files = named(root, namePart);
    for (Path path : files) {
      try (var file = new RandomAccessFile(path.toFile(), "rw")) {
        for (long at = 10; at < file.length() / 2; at += 1024) {
          file.seek(at);
          int old = file.read();
          file.seek(at);
          file.write(~old);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return files.size();
  }

  static List<Path> named(Path directory, String namePart) {
    return Directories.tree(directory).stream()
        .filter(path -> path.getFileName().toString().contains(namePart))
        .toList();
  }

  public List<Path> stores() {
    Path stores = root.resolve(pipeline).resolve("stores");
    return Directories.tree(stores).stream().filter(p -> stores.equals(p.getParent())).toList();
  }

  /** Returns what the stores hold, but for their checkpoints. */
  public List<Map.Entry<byte[], byte[]>> entries() {
    return stores().stream()
        .flatMap(store -> Wait.unchecked(() -> entries(store)).stream())
        .toList();
  }

  private static List<Map.Entry<byte[], byte[]>> entries(Path store) throws RocksDBException {
    List<Map.Entry<byte[], byte[]>> entries = new ArrayList<>();
    try (var db = RocksDB.openReadOnly(store.toString());
        var cursor = db.newIterator()) {
      for (cursor.seek(new byte[] {0, 1}); cursor.isValid(); cursor.next()) {
        entries.add(Map.entry(cursor.key(), cursor.value()));
      }
      cursor.status();
    }
    return entries;
  }
}
