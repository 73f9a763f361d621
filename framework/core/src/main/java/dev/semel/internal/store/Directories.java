package dev.semel.internal.store;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.kafka.common.utils.Utils;

/** Removes directories that Semel made. */
final class Directories {
  private Directories() {}

  static void delete(Path directory) {
    try {
      Utils.delete(directory.toFile());
    } catch (IOException e) {
      throw new StoreFault("Cannot delete " + directory + ": " + e, false, e);
    }
  }
}
