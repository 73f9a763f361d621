package dev.semel.bench;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;

/** File operations that the JDK lacks. */
final class Directories {
  private Directories() {}

  static List<Path> list(Path directory) throws IOException {
    try (Stream<Path> entries = Files.list(directory)) {
      return entries.toList();
    }
  }

  /** Returns the size of a tree that may be changing. */
  static long bytes(Path path) {
    File[] entries = path.toFile().listFiles();
    return entries == null
        ? path.toFile().length()
        : Stream.of(entries).mapToLong(entry -> bytes(entry.toPath())).sum();
  }

  /** Deletes the directory and all that it holds, if it exists. */
  static void delete(Path directory) throws IOException {
    Utils.delete(directory.toFile());
  }
}
