package dev.semel.chaos.process;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.common.utils.Utils;

/** Where the suite keeps its files, and operations on whole trees of them. */
public final class Directories {
  public static final Path PROJECT = Path.of(System.getProperty("semel.root"));

  private Directories() {}

  /** Returns a new directory in it-tests/target/chaos. */
  public static Path create(String prefix) {
    Path parent = PROJECT.resolve("it-tests/target/chaos");
    return Wait.unchecked(
        () -> Files.createTempDirectory(Files.createDirectories(parent), prefix + "-"));
  }

  /** Returns the directory and all below it, parents first. */
  public static List<Path> tree(Path root) {
    if (!Files.exists(root)) {
      return List.of();
    }
    try (var paths = Files.walk(root)) {
      return paths.toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static void copy(Path from, Path to) {
    for (Path path : tree(from)) {
      Wait.unchecked(() -> Files.copy(path, to.resolve(from.relativize(path))));
    }
  }

  public static void delete(Path root) {
    try {
      Utils.delete(root.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
