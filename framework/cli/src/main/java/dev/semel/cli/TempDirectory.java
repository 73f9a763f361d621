package dev.semel.cli;

import dev.semel.SemelException;
import dev.semel.cli.text.FileErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.kafka.common.utils.Utils;

/** A directory that is removed, with all it holds, when closed. */
record TempDirectory(Path path) implements AutoCloseable {
  static Path usualParent() {
    return Path.of(System.getProperty("java.io.tmpdir"));
  }

  static TempDirectory create(String prefix) {
    return create(usualParent(), prefix);
  }

  static TempDirectory create(Path parent, String prefix) {
    try {
      return new TempDirectory(Files.createTempDirectory(parent, prefix));
    } catch (IOException e) {
      throw new SemelException(
          "Cannot make a directory in %s: %s.".formatted(parent, FileErrors.reason(e)), e);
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
