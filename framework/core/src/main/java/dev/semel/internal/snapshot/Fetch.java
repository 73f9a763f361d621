package dev.semel.internal.snapshot;

import dev.semel.internal.store.RocksStores;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the newest snapshot of a task that can be trusted and is worth its download, and downloads
 * it. One thread.
 */
final class Fetch {
  private static final Logger LOG = LoggerFactory.getLogger(Fetch.class);

  /** About as many bytes are downloaded in the time that one changelog record takes to restore. */
  private static final long BYTES_PER_RECORD = 500;

  /** More than are kept, since some may be damaged. */
  private static final int MAX_TRIED = 4;

  private static final int ATTEMPTS = 3;

  private final TaskArchive archive;
  private final long localOffset;
  private final LongSupplier clockMillis;
  private final DownloadThreads threads;

  /** {@code localOffset} is how far the store that is here reaches. */
  Fetch(TaskArchive archive, long localOffset, LongSupplier clockMillis, DownloadThreads threads) {
    this.archive = archive;
    this.localOffset = localOffset;
    this.clockMillis = clockMillis;
    this.threads = threads;
  }

  /**
   * Returns the manifest of what it has put in a new directory, or null if the restore must go
   * without.
   */
  @Nullable Manifest into(Path directory) throws InterruptedException {
    List<String> names;
    try {
      names = archive.manifests();
    } catch (IOException | RuntimeException e) {
      LOG.warn(
          "The task {} is restored from its changelog, since its snapshots cannot be listed: {}",
          archive.task,
          Untrusted.reasonOf(e));
      return null;
    }
    for (String name : names.subList(0, Math.min(MAX_TRIED, names.size()))) {
      try {
        Manifest manifest = archive.read(name);
        if (!worthwhile(manifest)) {
          LOG.info(
              "The task {} goes on from its own store, which is quicker than its snapshot.",
              archive.task);
          return null;
        }
        check(manifest);
        LOG.info("The task {} downloads a snapshot of {} bytes.", archive.task, manifest.bytes());
        download(manifest, directory);
        return manifest;
      } catch (IOException | RuntimeException e) {
        LOG.warn(
            "The snapshot {} of the task {} is not used: {}.",
            name,
            archive.task,
            Untrusted.reasonOf(e));
        SnapshotSite.discard(directory);
      }
    }
    LOG.info(
        "The task {} has no snapshot{}, and is restored from its changelog.",
        archive.task,
        names.isEmpty() ? "" : " that can be trusted");
    return null;
  }

  /** Records may be large, so it also goes by the share of the changelog that is missing here. */
  private boolean worthwhile(Manifest manifest) {
    long missing = manifest.offset() - localOffset;
    return missing * BYTES_PER_RECORD >= manifest.bytes() || missing > localOffset;
  }

  private void check(Manifest manifest) throws Untrusted {
    if (manifest.rocksdb() > RocksStores.version()) {
      throw new Untrusted("a newer RocksDB has written it");
    } else if (clockMillis.getAsLong() - manifest.caughtUpMillis()
        >= archive.changelog.tombstoneMillis()) {
      throw new Untrusted(
          "it has expired: it is older than the changelog's delete.retention.ms, and may have missed deletions");
    }
  }

  private void download(Manifest manifest, Path directory)
      throws IOException, InterruptedException {
    Files.createDirectory(directory);
    AtomicReference<@Nullable IOException> failure = new AtomicReference<>();
    threads.forEach(
        manifest.takenMillis(),
        manifest.files(),
        file -> {
          try {
            if (failure.get() == null) {
              download(file, directory.resolve(file.name()));
            }
          } catch (IOException | RuntimeException | Error e) {
            failure.compareAndSet(
                null,
                e instanceof Untrusted own
                    ? own
                    : new Untrusted(
                        "its file %s cannot be downloaded: %s".formatted(file.name(), e)));
          }
        });
    IOException first = failure.get();
    if (first != null) {
      throw first;
    }
  }

  /**
   * A connection that breaks may look like the end of the object, so one bad read proves nothing.
   */
  private void download(Manifest.Item file, Path target) throws IOException {
    String earlier = null;
    for (int attempt = 1; ; attempt++) {
      try {
        String hash = copy(file, target);
        if (hash.equals(file.sha256())) {
          return;
        }
        if (hash.equals(earlier) && Files.size(target) == file.bytes()) {
          // Or later snapshots would build on it. One of another size is sent again anyway.
          archive.objects.delete(archive.nameOf(file));
          attempt = ATTEMPTS;
        }
        earlier = hash;
        throw new Untrusted("its file %s is torn or corrupt".formatted(file.name()));
      } catch (IOException e) {
        if (attempt == ATTEMPTS || Thread.currentThread().isInterrupted()) {
          throw e;
        }
      }
    }
  }

  /**
   * Returns its hash. The file is not forced to the disk. If a crash tears it, RocksDB's checksums
   * show that.
   */
  private String copy(Manifest.Item file, Path target) throws IOException {
    try (InputStream in = archive.objects.read(archive.nameOf(file));
        OutputStream out = Files.newOutputStream(target)) {
      return threads.copy(in, out, file.bytes() + 1);
    }
  }
}
