package dev.semel.harness;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;

/** Operations on directories and on whole trees of files. */
public final class Directories {
  /** The root of the checkout. */
  public static final Path PROJECT = Path.of(System.getProperty("semel.root", "."));

  private Directories() {}

  /** Returns a new directory in {@code parent}, whose name starts with the prefix. */
  public static Path create(Path parent, String prefix) {
    return Wait.unchecked(
        () -> Files.createTempDirectory(Files.createDirectories(parent), prefix + "-"));
  }

  public static List<Path> list(Path directory) {
    try (var entries = Files.list(directory)) {
      return entries.toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the size of a tree that may be changing. */
  public static long bytes(Path path) {
    File[] entries = path.toFile().listFiles();
    return entries == null
        ? path.toFile().length()
        : Stream.of(entries).mapToLong(entry -> bytes(entry.toPath())).sum();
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

  /** Deletes the directory and all that it holds, if it exists. */
  public static void delete(Path root) {
    try {
      Utils.delete(root.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
