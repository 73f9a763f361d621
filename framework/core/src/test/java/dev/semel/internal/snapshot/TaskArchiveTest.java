package dev.semel.internal.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.internal.control.Changelog;
import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.loop.ThreadScheduler;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.model.TopicRules;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.settings.SnapshotSettings;
import dev.semel.internal.store.Checkpoint;
import dev.semel.internal.store.RocksStores;
import dev.semel.internal.store.Store;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Uploads and downloads of real stores, at times that a running pipeline cannot be brought to. */
class TaskArchiveTest {
  private static final TaskId TASK = new TaskId("stage", 0);
  private static final long DAY = TimeUnit.DAYS.toMillis(1);
  private static final byte[] KEY = {0, 1, 7};

  @TempDir Path directory;
  private final Scheduler clock = new ThreadScheduler();
  private final Uuid changelog = Uuid.randomUuid();
  private final DownloadThreads threads = new DownloadThreads();
  private RocksStores stores;
  private ObjectStore objects;
  private int paths;
  private long end = Long.MAX_VALUE;

  /** The changelog's offsets by their timestamps. */
  private final TreeMap<Long, Long> firstOffsets = new TreeMap<>();

  @BeforeEach
  void open() {
    stores = new RocksStores(directory.resolve("stores"), 16 << 20, 1 << 20);
    objects = new DirectoryStore(directory.resolve("archive"));
  }

  @AfterEach
  void close() {
    stores.close();
    threads.close();
  }

  private TaskArchive archiveOf(Uuid id) {
    return new TaskArchive(
        objects,
        "job",
        TASK,
        new Changelog("changelog", id, new TopicRules("changelog", 1_000, 0, 0, true), DAY),
        new History(
            () -> end,
            millis ->
                Stream.ofNullable(firstOffsets.ceilingEntry(millis))
                    .mapToLong(Map.Entry::getValue)
                    .findAny()
                    .orElse(-1)));
  }

  private TaskArchive archive() {
    return archiveOf(changelog);
  }

  private Path newPath() {
    return directory.resolve("path" + paths++);
  }

  private Store newStore() {
    return stores.tryOpen(new TaskId("store", paths++));
  }

  /** Sets the key to the offset that the store then reaches. */
  private Store advance(Store store, int offset) {
    Changes changes = new Changes(1);
    changes.add(KEY, new byte[] {(byte) offset});
    store.apply(
        changes,
        store.checkpoint() == null ? 0 : store.checkpoint().nextOffset(),
        new Checkpoint(changelog, offset, clock.millis()));
    return store;
  }

  private Uploader uploader() throws IOException {
    return new Uploader(archive(), clock, bytes -> {});
  }

  /** Returns the key's value in the snapshot that a restore gets, or -1. */
  private int restored(long changelogEnd) throws InterruptedException {
    end = changelogEnd;
    Path files = newPath();
    if (new Fetch(archive(), 0, clock::millis, threads).into(files) == null) {
      assertThat(files).doesNotExist();
      return -1;
    }
    Store store = newStore();
    store.replaceWith(files);
    assertThat(store.checkpoint().nextOffset()).isEqualTo(store.get(KEY)[0]);
    return store.get(KEY)[0];
  }

  @Test
  void twoUploadersWhoseFilesHaveTheSameNamesDoNotMix() throws Exception {
    uploader().upload(advance(newStore(), 20), newPath());
    uploader()
        .upload(advance(newStore(), 10), newPath()); // A worker that has lost the task unawares.
    archive().deleteOld(clock.millis());

    assertThat(restored(20)).isEqualTo(20);
    assertThat(restored(19)).as("from a changelog that ends before the newer one").isEqualTo(10);
    assertThat(restored(9)).isEqualTo(-1);
  }

  @Test
  void onlyNewFilesAreSentAndOnlyThoseOfTwoSnapshotsStay() throws Exception {
    Store store = newStore();
    Changes bulk = new Changes(1);
    byte[] noise = new byte[1 << 20];
    new Random(1).nextBytes(noise);
    bulk.add(new byte[] {0, 2}, noise);
    store.apply(bulk, 0, new Checkpoint(changelog, 1, clock.millis()));
    Uploader uploader = uploader();
    assertThat(uploader.upload(store, newPath())).isGreaterThan(noise.length);

    assertThat(uploader.upload(advance(store, 2), newPath())).isLessThan(noise.length / 10);
    for (int offset = 3; offset < 9; offset++) {
      uploader.upload(advance(store, offset), newPath());
      archive().deleteOld(clock.millis());
    }

    Collection<Manifest> kept = archive().readAll().values();
    assertThat(kept).extracting(Manifest::offset).containsExactly(8L, 7L);
    assertThat(archive().files().stream().map(ObjectStore.Listed::name))
        .hasSameElementsAs(
            kept.stream().flatMap(one -> one.files().stream()).map(archive()::nameOf).toList());
  }

  @Test
  void anUploadThatBreaksOffIsNoSnapshotAndItsFilesGoInAnHour() throws Exception {
    Store store = advance(newStore(), 5);
    Uploader dying =
        new Uploader(
            archive(),
            clock,
            bytes -> {
              throw new CancellationException();
            });
    assertThatThrownBy(() -> dying.upload(store, newPath()))
        .isInstanceOf(CancellationException.class);
    Path note =
        Files.writeString(
            directory.resolve("archive/job/stage/" + changelog + "/0/notes.txt"), "Someone's own");

    assertThat(restored(5)).isEqualTo(-1);
    archive().deleteOld(clock.millis());
    assertThat(archive().files()).hasSize(1);
    archive().deleteOld(clock.millis() + TimeUnit.MINUTES.toMillis(61));
    assertThat(archive().files()).isEmpty();
    assertThat(note).exists();
  }

  @Test
  void anIdleTasksSnapshotIsRenewedWithItsOffsets() throws Exception {
    Store store = newStore();
    store.apply(new Changes(0), 0, new Checkpoint(changelog, 5, clock.millis() - DAY));
    Uploader uploader = uploader();
    uploader.upload(store, newPath());
    assertThat(uploader.due(store, 0)).isFalse();
    assertThat(restored(5)).as("once it has expired").isEqualTo(-1);

    advance(store, 5);

    assertThat(uploader().due(store, DAY)).isFalse();
    assertThat(uploader().due(store, 0)).isTrue();
    uploader.upload(store, newPath());
    assertThat(restored(5)).isEqualTo(5);
  }

  @Test
  void snapshotsOfAnotherChangelogGoOnceTheyHaveExpired() throws Exception {
    uploader().upload(advance(newStore(), 5), newPath());
    TaskArchive successor = archiveOf(Uuid.randomUuid());

    successor.deleteExpiredChangelogs(clock.millis());
    archive().deleteExpiredChangelogs(clock.millis() + 2 * DAY);
    assertThat(restored(5)).isEqualTo(5);

    successor.deleteExpiredChangelogs(clock.millis() + 2 * DAY);
    assertThat(directory.resolve("archive")).isEmptyDirectory();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "format":1      | "format":2
          "rocksdb":      | "rocksdb":9
          "name":"CURRENT | "name":"../CURRENT
          "files":[       | "files":[null,
          """)
  void aManifestThatIsNewerOrNamesNoFileOfAStoreIsNotUsed(String sound, String changed)
      throws Exception {
    uploader().upload(advance(newStore(), 5), newPath());
    String name = archive().manifests().get(0);
    Manifest manifest = archive().read(name);
    byte[] bytes = new String(manifest.encode(), UTF_8).replace(sound, changed).getBytes(UTF_8);
    objects.delete(name);
    objects.put(archive().nameOf(manifest, bytes), Files.write(newPath(), bytes));

    assertThat(restored(5)).isEqualTo(-1);
    assertThat(directory.resolve("CURRENT")).doesNotExist();
  }

  @Test
  void aSnapshotOfALostHistoryIsNotUsedOnceTheChangelogHasPassedItAgain() throws Exception {
    firstOffsets.put(clock.millis() + 5_000, 19L); // From a clock that is ahead.
    uploader().upload(advance(newStore(), 20), newPath());
    assertThat(restored(30)).isEqualTo(20);

    firstOffsets.clear();
    firstOffsets.put(clock.millis() + 60_000, 19L);

    assertThat(restored(30)).isEqualTo(-1);
  }

  @Test
  void theNextUploaderDeletesThoseOfALostHistory() throws Exception {
    uploader().upload(advance(newStore(), 56), newPath());
    uploader().upload(advance(newStore(), 62), newPath());
    end = 6;

    uploader().upload(advance(newStore(), 6), newPath());
    archive().deleteOld(clock.millis());

    assertThat(restored(100)).isEqualTo(6);
  }

  private interface Trouble {
    void before(String name) throws IOException;
  }

  private interface Reading {
    InputStream of(String name, InputStream sound) throws IOException;
  }

  private record Troubled(ObjectStore real, Trouble putting, Reading reading)
      implements ObjectStore {
    @Override
    public List<Listed> list(String prefix) throws IOException {
      return real.list(prefix);
    }

    @Override
    public void put(String name, Path file) throws IOException {
      putting.before(name);
      real.put(name, file);
    }

    @Override
    public InputStream read(String name) throws IOException {
      return name.contains("/files/") ? reading.of(name, real.read(name)) : real.read(name);
    }

    @Override
    public void delete(String name) throws IOException {
      real.delete(name);
    }

    @Override
    public void close() {}
  }

  private static InputStream broken(InputStream sound) throws IOException {
    try (sound) {
      return new ByteArrayInputStream(sound.readNBytes(3));
    }
  }

  @Test
  void aConnectionThatBreaksIsTriedAgainAndDeletesNothing() throws Exception {
    uploader().upload(advance(newStore(), 5), newPath());
    ObjectStore real = objects;

    objects = new Troubled(real, name -> {}, (name, sound) -> broken(sound));
    assertThat(restored(5)).isEqualTo(-1);

    Set<String> asked = Collections.synchronizedSet(new HashSet<>());
    objects =
        new Troubled(real, name -> {}, (name, sound) -> asked.add(name) ? broken(sound) : sound);
    assertThat(restored(5)).isEqualTo(5);
  }

  @Test
  void aSnapshotThatIsDeletedDuringItsDownloadLeadsToTheOlderOne() throws Exception {
    uploader().upload(advance(newStore(), 5), newPath());
    List<String> older = archive().files().stream().map(ObjectStore.Listed::name).toList();
    uploader().upload(advance(newStore(), 9), newPath());
    List<String> newer =
        archive().files().stream()
            .map(ObjectStore.Listed::name)
            .filter(name -> !older.contains(name))
            .toList();
    ObjectStore real = objects;

    objects =
        new Troubled(
            real,
            name -> {},
            (name, sound) -> {
              for (String file : newer) {
                real.delete(file);
              }
              return newer.contains(name) ? broken(sound) : sound;
            });

    assertThat(restored(9)).isEqualTo(5);
  }

  @Test
  void uploadsToAFullVolumeLeaveNoMoreThanOneWould() throws Exception {
    AtomicInteger room = new AtomicInteger();
    objects =
        new Troubled(
            objects,
            name -> {
              if (name.contains("/files/") && room.getAndDecrement() <= 0) {
                throw new IOException("No space left on device");
              }
            },
            (name, sound) -> sound);
    Uploader uploader = uploader();

    for (int offset = 1; offset < 9; offset++) {
      room.set(1);
      Store store = advance(newStore(), offset);
      assertThatThrownBy(() -> uploader.upload(store, newPath())).hasMessageContaining("No space");
      assertThat(archive().files()).hasSize(1);
    }

    room.set(100);
    uploader.upload(advance(newStore(), 9), newPath());
    assertThat(restored(9)).isEqualTo(9);
  }

  @ParameterizedTest
  @CsvSource({"1, true", "9, true", "11, false"})
  void aStoreOfLargeRecordsIsReplacedIfItLacksMostOfThem(int localOffset, boolean replaced)
      throws Exception {
    Store store = newStore();
    Changes bulk = new Changes(1);
    byte[] noise = new byte[1 << 20];
    new Random(1).nextBytes(noise);
    bulk.add(new byte[] {0, 2}, noise);
    store.apply(bulk, 0, new Checkpoint(changelog, 20, clock.millis()));
    uploader().upload(store, newPath());

    Manifest found = new Fetch(archive(), localOffset, clock::millis, threads).into(newPath());

    assertThat(found != null).isEqualTo(replaced);
  }

  @Test
  void aDownloadThatTricklesIsGivenUp() throws Exception {
    uploader().upload(advance(newStore(), 5), newPath());
    objects =
        new Troubled(
            objects,
            name -> {},
            (name, sound) -> {
              try (sound) {
                new CountDownLatch(1).await();
              } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
              }
              throw new InterruptedIOException();
            });
    long[] nanos = {0};
    Scheduler byHand =
        (Scheduler)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Scheduler.class},
                (proxy, method, arguments) ->
                    method.getName().equals("nanos")
                        ? (Object) nanos[0]
                        : method.invoke(clock, arguments));
    SnapshotSettings settings =
        Settings.of(
                Map.of(
                    "bootstrap.servers",
                    "localhost:1",
                    "state.snapshots.uri",
                    directory.toUri().toString()))
            .snapshots();
    try (SnapshotSite site = new SnapshotSite(settings, newPath())) {
      Download download =
          new Download(
              TASK, new Fetch(archive(), 0, clock::millis, site.downloads), site, byHand, () -> {});

      site.downloads.noteBytes(100 << 20);
      nanos[0] += TimeUnit.SECONDS.toNanos(30);
      assertThat(download.done()).isFalse();

      site.downloads.noteBytes(1 << 20);
      nanos[0] += TimeUnit.SECONDS.toNanos(30);
      assertThat(download.done()).isTrue();
    }
  }

  @Test
  void aDirectoryMayHaveSpacesAndEscapesInItsName() {
    assertThat(DirectoryStore.of(SnapshotSettings.parse("uri", "file:///tmp/a b%2Bc")).root())
        .hasToString("/tmp/a b+c");
  }
}
