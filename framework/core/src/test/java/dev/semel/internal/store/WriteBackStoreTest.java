package dev.semel.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.internal.model.Changes;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Over real RocksDB. A crash is a new table over the same disk. */
class WriteBackStoreTest {
  private static final int KEYS = 3_000;
  private static final long RUN_BYTES = 256 << 10;

  @TempDir Path directory;
  private RocksResources shared;
  private RocksStore disk;
  private WriteBackStore store;
  private long shareBytes = 1 << 20;

  /** Enough that a few epochs are worth tidying. */
  private static final long OFFSETS_PER_EPOCH = 5_000;

  private final List<Changes> changelog = new ArrayList<>();

  private final TreeMap<byte[], byte[]> expected = new TreeMap<>(Arrays::compareUnsigned);

  @BeforeEach
  void open() {
    shared = new RocksResources(8 << 20);
    disk = new RocksStore(directory, shared, () -> {});
    disk.open();
    store = new WriteBackStore(disk, () -> shareBytes, RUN_BYTES, 4 * OFFSETS_PER_EPOCH);
  }

  @AfterEach
  void close() {
    store.close();
    shared.close();
  }

  private static byte[] key(int n) {
    return ByteBuffer.allocate(6).putShort((short) (1 + n % 2)).putInt(n).array();
  }

  private static List<byte[]> allKeys() {
    return IntStream.range(0, KEYS).mapToObj(WriteBackStoreTest::key).toList();
  }

  private void commit(Changes changes) {
    changelog.add(changes);
    for (int i = 0; i < changes.size(); i++) {
      expected.put(changes.key(i), changes.value(i));
    }
    apply(changelog.size() - 1);
  }

  private void apply(int epoch) {
    store.apply(changelog.get(epoch), epoch * OFFSETS_PER_EPOCH, after(epoch));
  }

  private static Checkpoint after(int epoch) {
    return new Checkpoint(Uuid.ZERO_UUID, (epoch + 1) * OFFSETS_PER_EPOCH, 0);
  }

  private int epochsOnDisk() {
    return disk.checkpoint() == null
        ? 0
        : (int) (disk.checkpoint().nextOffset() / OFFSETS_PER_EPOCH);
  }

  private void crashAndRestore() {
    store = new WriteBackStore(disk, () -> shareBytes, RUN_BYTES, 4 * OFFSETS_PER_EPOCH);
    for (int epoch = epochsOnDisk(); epoch < changelog.size(); epoch++) {
      store.applyInBulk(changelog.get(epoch), epoch * OFFSETS_PER_EPOCH, after(epoch));
    }
  }

  private static Changes randomChanges(Random random) {
    Changes changes = new Changes(1);
    for (int i = random.nextInt(600); i > 0; i--) {
      byte[] value = new byte[random.nextInt(300) == 0 ? 5_000 : random.nextInt(60)];
      random.nextBytes(value);
      changes.add(key(random.nextInt(KEYS)), random.nextInt(8) == 0 ? null : value);
    }
    return changes;
  }

  @Test
  void readsAndScansLikeAPlainMapAcrossSweepsEvictionsAndCrashes() {
    for (int seed = 0; seed < 10; seed++) {
      Random random = new Random(seed);
      for (int step = 0; step < 150; step++) {
        String where = "seed " + seed + ", step " + step;
        commit(randomChanges(random));
        for (int ticks = random.nextInt(5); ticks > 0; ticks--) {
          store.tick();
        }
        switch (random.nextInt(25)) {
          case 0 -> crashAndRestore();
          case 1, 2 -> shareBytes = random.nextInt(400_000);
          case 3 -> compareScan(where);
          case 4, 5, 6, 7 -> IntStream.range(0, random.nextInt(6)).forEach(unused -> store.tidy());
          default -> {}
        }
        comparePeek(random, where);
        byte[] one = key(random.nextInt(KEYS));
        assertThat(store.get(one)).as(where).isEqualTo(expected.get(one));
        if (step % 5 == 0) {
          assertThat(store.getAll(allKeys()).toArray())
              .as(where)
              .isEqualTo(allKeys().stream().map(expected::get).toArray());
        }
      }
    }
  }

  /** Each epoch moves a run of 200 keys on by 100, and gives all of them its number. */
  @Test
  void aPeekShowsOneEpochWholeWhileOthersAreApplied() {
    int epochs = 1_500;
    IntConsumer commit =
        epoch -> {
          Changes changes = new Changes(300);
          for (int n = 100 * epoch; n < 100 * epoch + 300; n++) {
            byte[] value = ByteBuffer.allocate(4).putInt(epoch).array();
            changes.add(key(2 * n), n < 100 * epoch + 100 ? null : value);
          }
          store.apply(changes, epoch * OFFSETS_PER_EPOCH, after(epoch));
        };
    commit.accept(0);
    var writer = CompletableFuture.runAsync(() -> IntStream.range(1, epochs).forEach(commit));

    try {
      for (int limit = 50; !writer.isDone(); limit = 350 - limit) {
        Changes page = store.peek(key(0), new byte[] {0, 2}, limit, Long.MAX_VALUE);

        assertThat(page.size()).isEqualTo(Math.min(limit, 200));
        int epoch = ByteBuffer.wrap(page.value(0)).getInt();
        for (int i = 0; i < page.size(); i++) {
          assertThat(page.key(i)).isEqualTo(key(2 * (100 * epoch + 100 + i)));
          assertThat(page.value(i)).isEqualTo(page.value(0));
        }
      }
    } finally {
      writer.join();
    }
  }

  private void comparePeek(Random random, String where) {
    byte[] from = key(2 * random.nextInt(KEYS / 2));
    byte[] to = {0, 2};
    int limit = 1 + random.nextInt(300);
    long maxBytes = random.nextBoolean() ? 2_000 : Long.MAX_VALUE;
    List<byte[]> wanted = new ArrayList<>();
    long bytes = 0;
    for (var entry : expected.subMap(from, to).entrySet()) {
      if (entry.getValue() != null && wanted.size() < limit && bytes <= maxBytes) {
        wanted.add(entry.getValue());
        bytes += entry.getKey().length + entry.getValue().length;
      }
    }
    Changes page = store.peek(from, to, limit, maxBytes);
    assertThat(IntStream.range(0, page.size()).mapToObj(page::value).toArray())
        .as(where)
        .isEqualTo(wanted.toArray());
  }

  private void compareScan(String where) {
    byte[] from = {0, 2};
    byte[] to = {0, 2, -1};
    Changes page = store.scan(from, to, KEYS);
    assertThat(IntStream.range(0, page.size()).mapToObj(page::value).toArray())
        .as(where)
        .isEqualTo(
            expected.subMap(from, to).values().stream().filter(value -> value != null).toArray());
  }

  /** Starts over with a store that tells {@code use} of each read and write of the disk. */
  private void watchDisk(Consumer<String> use) {
    InvocationHandler watching =
        (proxy, method, arguments) -> {
          if (method.getName().equals("get")
              || (method.getName().equals("apply") && ((Changes) arguments[0]).size() > 0)) {
            use.accept(method.getName());
          }
          return method.invoke(disk, arguments);
        };
    store =
        new WriteBackStore(
            (Store)
                Proxy.newProxyInstance(
                    getClass().getClassLoader(), new Class<?>[] {Store.class}, watching),
            () -> shareBytes,
            RUN_BYTES,
            Long.MAX_VALUE);
  }

  /** Commits the keys of a range, each after a read that must find nothing. */
  private void addNewKeys(int from, int to) {
    for (int first = from; first < to; first += 500) {
      Changes changes = new Changes(1);
      for (int n = first; n < first + 500; n++) {
        assertThat(store.get(key(n))).isNull();
        changes.add(key(n), ByteBuffer.allocate(60).putInt(n).array());
      }
      commit(changes);
    }
  }

  private void assertAllKeysAreThere() {
    assertThat(store.getAll(List.copyOf(expected.keySet())).toArray())
        .isEqualTo(expected.values().toArray());
  }

  @Test
  void newKeysAreSeldomSoughtOnDiskThoughMostOthersAreThere() {
    var used = new ArrayList<String>();
    watchDisk(used::add);
    addNewKeys(0, 30_000);
    used.clear();

    addNewKeys(30_000, 40_000);

    assertThat(used).contains("apply");
    assertThat(Collections.frequency(used, "get")).isLessThan(300);
    assertAllKeysAreThere();
  }

  @Test
  void aFullTableWritesInLargeRuns() {
    var used = new ArrayList<String>();
    watchDisk(used::add);
    addNewKeys(0, 30_000);
    used.clear();

    addNewKeys(30_000, 60_000);

    // They fill 72 slabs, and a run has 8.
    assertThat(Collections.frequency(used, "apply")).isBetween(8, 20);
    assertAllKeysAreThere();
  }

  @Test
  void evictedKeysAreFoundAndDeletedBeforeAndAfterTheFilterIsGivenUp() {
    shareBytes = 200_000; // Its filter holds about 22,000 keys.
    var used = new ArrayList<String>();
    watchDisk(used::add);
    for (int from = 0; from < 50_000; from += 10_000) {
      used.clear();
      addNewKeys(from, from + 10_000);
      Changes deletions = new Changes(1);
      for (int n = from; n < from + 100; n++) {
        deletions.add(key(n), null);
      }
      commit(deletions);
      assertAllKeysAreThere();
    }

    assertThat(Collections.frequency(used, "get")).isEqualTo(10_000);
    crashAndRestore();
    assertAllKeysAreThere();
  }

  @Test
  void entriesThatComeAndGoNeitherReachTheDiskNorFillTheTable() {
    var used = new HashSet<String>();
    watchDisk(used::add);
    for (int epoch = 0; epoch < 300; epoch++) {
      if (epoch == 10) {
        assertThat(used).contains("get");
        used.clear();
      }
      Changes changes = new Changes(1);
      for (int i = 0; i < 200; i++) {
        assertThat(store.get(key(epoch * 200 + i))).isNull();
        changes.add(key(epoch * 200 + i), new byte[100]);
        if (epoch >= 3) {
          changes.add(key((epoch - 3) * 200 + i), null);
        }
      }
      commit(changes);
    }

    assertThat(used).isEmpty();
    crashAndRestore();
    assertAllKeysAreThere();
  }

  @Test
  void theDisksCheckpointLagsButCatchesUpWithinTwoSweeps() {
    Random random = new Random(1);
    for (int epoch = 0; epoch < 5; epoch++) {
      commit(randomChanges(random));
    }
    assertThat(epochsOnDisk()).isLessThan(5);

    for (int tick = 0; tick < 42; tick++) {
      store.tick();
    }

    assertThat(epochsOnDisk()).isEqualTo(5);
    assertThat(disk.getAll(allKeys()).toArray())
        .isEqualTo(allKeys().stream().map(expected::get).toArray());
  }

  @Test
  void idleTimeBringsTheDiskLevelButNotTooOften() {
    Random random = new Random(1);
    IntStream.range(0, 10).forEach(epoch -> commit(randomChanges(random)));

    int slices = 0;
    while (store.tidy()) {
      assertThat(++slices).isLessThan(100);
    }
    assertThat(epochsOnDisk()).isEqualTo(10);
    assertThat(disk.getAll(allKeys()).toArray())
        .isEqualTo(allKeys().stream().map(expected::get).toArray());

    IntStream.range(0, 10).forEach(epoch -> commit(randomChanges(random)));
    assertThat(store.tidy()).isFalse();
    assertThat(epochsOnDisk()).isLessThan(20);
  }

  @Test
  void theCheckpointAlsoAdvancesWhileNewKeysKeepComing() {
    for (int epoch = 0; epoch < 300; epoch++) {
      Changes fresh = new Changes(1_000);
      for (int i = 0; i < 1_000; i++) {
        fresh.add(key(epoch * 1_000 + i), new byte[20]);
      }
      commit(fresh);
    }

    assertThat(epochsOnDisk()).isGreaterThan(200);
  }

  @Test
  void aReaderSeesTheKeysThatNoEpochTouchesWhileAnotherThreadEvictsThem() {
    shareBytes = 100_000;
    Changes steady = new Changes(KEYS);
    allKeys().forEach(key -> steady.add(key, key));
    commit(steady);
    var writer =
        CompletableFuture.runAsync(
            () -> {
              for (int epoch = 1; epoch < 400; epoch++) {
                Changes others = new Changes(1);
                for (int i = 0; i < 100; i++) {
                  others.add(key(KEYS + epoch * 100 + i), new byte[20]);
                }
                commit(others);
              }
            });

    do {
      assertThat(store.getAll(allKeys()).toArray()).isEqualTo(allKeys().toArray());
    } while (!writer.isDone());
    writer.join();
  }

  @Test
  void anErrorInTheMiddleOfAWriteBackDoesNotLetTheCheckpointPass() {
    var failOnce = new AtomicBoolean();
    InvocationHandler failing =
        (proxy, method, arguments) -> {
          if (method.getName().equals("apply") && failOnce.getAndSet(false)) {
            throw new OutOfMemoryError();
          }
          return method.invoke(disk, arguments);
        };
    var flaky =
        (Store)
            Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Store.class}, failing);
    store = new WriteBackStore(flaky, () -> shareBytes, RUN_BYTES, 4 * OFFSETS_PER_EPOCH);
    commit(randomChanges(new Random(1)));
    shareBytes = 0;
    failOnce.set(true);
    assertThatThrownBy(store::tick).isInstanceOf(OutOfMemoryError.class);

    store.close();

    assertThat(disk.checkpoint().nextOffset()).isZero();
  }

  @Test
  void afterAFailedWriteNothingIsServed() {
    commit(randomChanges(new Random(1)));
    shareBytes = 0;
    disk.close();

    assertThatThrownBy(store::tick).isInstanceOf(StoreFault.class);
    assertThatThrownBy(() -> store.get(changelog.get(0).key(0))).isInstanceOf(StoreFault.class);
  }

  @Test
  void noReaderSeesARangePartlyDeleted() throws Exception {
    int keys = 60_000;
    Changes all = new Changes(keys);
    IntStream.range(0, keys).forEach(n -> all.add(key(2 * n), new byte[] {1}));
    commit(all);
    Changes deletion = new Changes(1);
    deletion.add(key(keys), new byte[] {1});
    deletion.setDeletedRanges(List.of(new Changes.Range(key(0), key(2 * keys))));

    var deleting = CompletableFuture.runAsync(() -> commit(deletion));
    do {
      Changes page = store.peek(key(0), key(2 * keys), 2, Long.MAX_VALUE);
      assertThat(page.key(0)).isEqualTo(page.size() == 2 ? key(0) : key(keys));
      assertThat(store.get(key(keys))).isNotNull();
    } while (!deleting.isDone());

    deleting.get();
    assertThat(store.scan(key(0), key(2 * keys), keys).size()).isEqualTo(1);
  }
}
