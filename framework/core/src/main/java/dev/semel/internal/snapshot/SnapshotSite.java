package dev.semel.internal.snapshot;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.settings.SnapshotSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.kafka.common.utils.Utils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where an instance keeps snapshots, and what it has opened for that. Whoever makes it closes it.
 * Thread-safe.
 */
public final class SnapshotSite implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SnapshotSite.class);

  final SnapshotSettings settings;
  final ObjectStore objects;
  final DownloadThreads downloads = new DownloadThreads();
  private final Path scratch;

  /** {@code scratch} is a directory of its own, on the disk of the stores. */
  public SnapshotSite(SnapshotSettings settings, Path scratch) {
    this.settings = settings;
    this.objects = ObjectStoreProvider.openAny(settings);
    this.scratch = scratch;
    discard(scratch);
  }

  /** Returns a path for a snapshot on its way. Its parent may not exist yet. */
  Path newPath() {
    return scratch.resolve(UUID.randomUUID().toString());
  }

  static void createParentOf(Path path) throws IOException {
    Files.createDirectories(requireNonNull(path.getParent()));
  }

  static void discard(Path directory) {
    try {
      Utils.delete(directory.toFile());
    } catch (IOException e) {
      LOG.debug("{} stays until the next start", directory, e);
    }
  }

  @Override
  public void close() {
    downloads.close();
    objects.close();
    discard(scratch);
  }
}
