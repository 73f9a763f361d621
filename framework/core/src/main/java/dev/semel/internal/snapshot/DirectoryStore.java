package dev.semel.internal.snapshot;

import static java.util.Objects.requireNonNull;

import dev.semel.SemelException;
import dev.semel.internal.snapshot.ObjectStore.Listed;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;

/** An {@link ObjectStore} in a directory, which several hosts may have mounted. */
record DirectoryStore(Path root) implements ObjectStore {
  static DirectoryStore of(URI uri) {
    if (uri.getAuthority() != null) {
      throw new SemelException(
          "The setting state.snapshots.uri names a host. Give a directory as file:/PATH or file:///PATH.");
    }
    return new DirectoryStore(
        Path.of(uri.isOpaque() ? uri.getSchemeSpecificPart() : uri.getPath()));
  }

  @Override
  public List<Listed> list(String prefix) throws IOException {
    List<Listed> found = new ArrayList<>();
    Files.walkFileTree(
        root.resolve(prefix),
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            String name = root.relativize(file).toString().replace(File.separatorChar, '/');
            found.add(
                new Listed(name, attributes.size(), attributes.lastModifiedTime().toMillis()));
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException failure)
              throws IOException {
            if (failure instanceof NoSuchFileException) {
              return FileVisitResult.CONTINUE; // Not made yet, or just deleted.
            }
            throw failure;
          }
        });
    return found;
  }

  /** A draft that a crash leaves is listed, and so deleted in time. */
  @Override
  public void put(String name, Path file) throws IOException {
    Path target = root.resolve(name);
    Path draft =
        Files.createTempFile(
            Files.createDirectories(requireNonNull(target.getParent())), "", ".draft");
    try {
      try (FileChannel in = FileChannel.open(file);
          FileChannel out = FileChannel.open(draft, StandardOpenOption.WRITE)) {
        for (long done = 0; done < in.size(); ) {
          done += in.transferTo(done, in.size() - done, out);
        }
        out.force(true);
      }
      Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  @Override
  public InputStream read(String name) throws IOException {
    return Files.newInputStream(root.resolve(name));
  }

  @Override
  public void delete(String name) throws IOException {
    try {
      for (Path path = root.resolve(name);
          !path.equals(root);
          path = requireNonNull(path.getParent())) {
        Files.deleteIfExists(path);
      }
    } catch (DirectoryNotEmptyException e) {
      // Only those that it has left empty go with it.
    }
  }

  @Override
  public void close() {}
}
