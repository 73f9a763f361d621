package dev.semel.internal.snapshot;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.store.Checkpoint;
import dev.semel.internal.store.RocksStores;
import dev.semel.internal.store.Store;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes the snapshots of one running task. It sends only the files that the archive lacks. Snapshot
 * thread only.
 */
final class Uploader {
  /**
   * A file of the store that has not changed. A table file never does, but its name may come back.
   */
  private record Version(String name, long bytes, @Nullable Object inode, FileTime written) {
    static Version of(Path file) throws IOException {
      BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
      return new Version(
          String.valueOf(file.getFileName()),
          attributes.size(),
          attributes.fileKey(),
          attributes.lastModifiedTime());
    }
  }

  private final TaskArchive archive;
  private final Scheduler clock;
  private final LongConsumer afterSending;

  /** What it has sent, and no manifest names yet. */
  private final Map<Version, Manifest.Item> unnamed = new HashMap<>();

  private Map<Version, Manifest.Item> hashed = Map.of();
  private @Nullable Manifest newest;

  /** {@code afterSending} hears the size of each file, and may wait. */
  Uploader(TaskArchive archive, Scheduler clock, LongConsumer afterSending) throws IOException {
    this.archive = archive;
    this.clock = clock;
    this.afterSending = afterSending;
    this.newest = archive.readAll().values().stream().findFirst().orElse(null);
  }

  /** Returns when the newest snapshot was taken, or the given time if there is none. */
  long takenMillisOr(long millis) {
    return newest == null ? millis : newest.takenMillis();
  }

  /** Goes by the archive, so that a task which restarts or moves often still gets its snapshots. */
  boolean due(Store store, long intervalMillis) {
    Checkpoint now = store.checkpoint();
    Manifest last = newest;
    if (now == null || now.nextOffset() == 0) {
      return false;
    }
    // An idle task's checkpoint moves in time alone, as it renews its offsets. That keeps its
    // snapshot from expiring.
    return last == null
        || (Math.abs(clock.millis() - last.takenMillis()) >= intervalMillis
            && (now.nextOffset() != last.offset()
                || now.caughtUpMillis() != last.caughtUpMillis()));
  }

  /** Returns how many bytes it has sent. {@code copy} must not exist, and is left to the caller. */
  long upload(Store store, Path copy) throws IOException {
    long takenMillis = clock.millis();
    Checkpoint reached = store.saveTo(copy);
    if (reached == null || !reached.changelogId().equals(archive.changelog.id())) {
      throw new Untrusted("its store is being rebuilt");
    }
    long recordsBeforeMillis = archive.history.timeAfter(reached.nextOffset(), clock.millis());
    List<Path> files = filesIn(copy);
    deleteSentInVain(files);
    Map<String, Long> present =
        archive.files().stream()
            .collect(Collectors.toMap(ObjectStore.Listed::name, ObjectStore.Listed::bytes));
    Map<Version, Manifest.Item> items = new LinkedHashMap<>();
    long sent = 0;
    for (Path file : files) {
      Version version = Version.of(file);
      Manifest.Item item = describe(file, version);
      items.put(version, item);
      if (!Objects.equals(present.put(archive.nameOf(item), item.bytes()), item.bytes())) {
        archive.objects.put(archive.nameOf(item), file);
        unnamed.put(version, item);
        sent += item.bytes();
        afterSending.accept(item.bytes());
      }
      Files.delete(file); // The store may have no more use for it, and the disk may need the room.
    }
    hashed = items;
    Manifest manifest =
        new Manifest(
            Manifest.FORMAT,
            RocksStores.version(),
            reached.changelogId().toString(),
            archive.task.partition(),
            reached.nextOffset(),
            reached.caughtUpMillis(),
            takenMillis,
            recordsBeforeMillis,
            List.copyOf(items.values()));
    byte[] encoded = manifest.encode();
    unnamed.clear(); // The manifest may arrive even if its put fails.
    archive.objects.put(
        archive.nameOf(manifest, encoded), Files.write(copy.resolve("manifest.json"), encoded));
    newest = manifest;
    return sent;
  }

  private static List<Path> filesIn(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.sorted().toList();
    }
  }

  /** What failed uploads have sent would otherwise take the room that this one needs. */
  private void deleteSentInVain(List<Path> files) throws IOException {
    Set<Version> gone = new HashSet<>(unnamed.keySet());
    for (Path file : files) {
      gone.remove(Version.of(file));
    }
    for (Version version : gone) {
      archive.objects.delete(archive.nameOf(requireNonNull(unnamed.remove(version))));
    }
  }

  private Manifest.Item describe(Path file, Version version) throws IOException {
    Manifest.Item known =
        version.name.endsWith(".sst") ? hashed.getOrDefault(version, unnamed.get(version)) : null;
    if (known != null) {
      return known;
    }
    try (InputStream in = Files.newInputStream(file)) {
      return new Manifest.Item(version.name, version.bytes, Sha256.of(in, version.bytes));
    }
  }
}
