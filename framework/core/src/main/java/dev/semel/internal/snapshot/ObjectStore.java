package dev.semel.internal.snapshot;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;

/**
 * Where snapshots are kept. A name has parts with slashes between them. Thread-safe; calls block,
 * and time out.
 */
public interface ObjectStore extends AutoCloseable {
  /** One object, and when it was written, by the clock of the store. */
  record Listed(String name, long bytes, long writtenMillis) {}

  /** Returns all objects below a prefix, which ends in a slash. */
  List<Listed> list(String prefix) throws IOException;

  /** No one sees a part of the object. */
  void put(String name, Path file) throws IOException;

  InputStream read(String name) throws IOException;

  /** Deletes an object, if it exists. */
  void delete(String name) throws IOException;

  @Override
  void close();
}
