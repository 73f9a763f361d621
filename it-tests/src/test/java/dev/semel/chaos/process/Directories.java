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

  static final Path SUITE = PROJECT.resolve("it-tests/target/chaos");

  private Directories() {}

  /** Returns a new directory in it-tests/target/chaos. */
  public static Path create(String prefix) {

    return Wait.unchecked(
        () -> Files.createTempDirectory(Files.createDirectories(SUITE), prefix + "-"));
  }

  /** Returns the directory and all below it, parents first. */
  public static List<Path> tree(Path root) {
    if (!Files.exists(root)) {
      return List.of();
    }
    try (var paths = Files.walk(root)) {
      return paths.sorted().toList();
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
