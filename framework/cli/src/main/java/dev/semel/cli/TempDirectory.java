package dev.semel.cli;

import dev.semel.SemelException;
import dev.semel.cli.text.FileErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.kafka.common.utils.Utils;

/** A directory that is removed, with all it holds, when closed. */
record TempDirectory(Path path) implements AutoCloseable {
  static TempDirectory create(String prefix) {
    try {
      return new TempDirectory(Files.createTempDirectory(prefix));
    } catch (IOException e) {
      throw new SemelException(
          "Cannot make a directory in %s: %s."
              .formatted(System.getProperty("java.io.tmpdir"), FileErrors.reason(e)),
          e);
    }
  }

  @Override
  public void close() {
    try {
      Utils.delete(path.toFile());
    } catch (IOException e) {
      throw new SemelException("Cannot remove " + path + ": " + FileErrors.reason(e) + ".", e);
    }
  }
}
