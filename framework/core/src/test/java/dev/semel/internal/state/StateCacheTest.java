package dev.semel.internal.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Json;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.model.TopicRules;
import dev.semel.internal.store.Checkpoint;
import dev.semel.internal.store.RocksStores;
import dev.semel.internal.store.Store;
import dev.semel.internal.store.StoreFault;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The cache over real RocksDB, against plain collections. */
class StateCacheTest {
  /** Keys that are prefixes of each other, and hold the bytes that escaping treats specially. */
  private static final List<byte[]> KEYS =
      Stream.of("", "00", "0000", "0001", "00ff", "01", "ff")
          .map(HexFormat.of()::parseHex)
          .toList();

  private static final InputBatch BATCH =
      new InputBatch(
          new TopicPartition("in", 0),
          KEYS.stream()
              .map(key -> new ConsumerRecord<>("in", 0, 0, ByteBuffer.wrap(key), (ByteBuffer) null))
              .toList(),
          Position.at(1),
          false);

  /** More entries than the cache loads to delete them. */
  private static final int LARGE = 900;

  /** A mutable value. */
  static final class Box {
    public int n;

    Box() {}

    Box(int n) {
      this.n = n;
    }
  }

  /** What one key should hold. A value of 0 is the initial one, and is never set. */
  private static final class Expected {
    int value;
    TreeMap<Integer, Integer> map = new TreeMap<>();
    List<Integer> list = new ArrayList<>();

    Expected copy() {
      Expected copy = new Expected();
      copy.value = value;
      copy.map = new TreeMap<>(map);
      copy.list = new ArrayList<>(list);
      return copy;
    }
  }

  @TempDir Path root;
  private RocksStores stores;
  private Store store;
  private TaskState task;
  private KeyedValue value;
  private KeyedMap map;
  private KeyedList list;
  private final Deque<Changes> sealed = new ArrayDeque<>();
  private long epoch;
  private long applied;

  @BeforeEach
  void open() {
    stores = new RocksStores(root, 8 << 20, 1 << 20);
    store = stores.tryOpen(new TaskId("stage", 0));
    newTenure();
  }

  @AfterEach
  void close() {
    stores.close();
  }

  private void newTenure() {
    var rules = new TopicRules("changelog", 1_000, 0, 0, true);
    task =
        new TaskState(
            new Codecs("job", Map.of()),
            Map.of("v", 1, "m", 2, "l", 258),
            new StateCache(store, rules, () -> {}),
            true);
    var boxes = Json.serde(Box.class);
    value = task.value(new StateSpec("v", StateKind.Declared.VALUE, boxes, null, new Box(), 0));
    map = task.map(new StateSpec("m", StateKind.Declared.MAP, boxes, Serdes.Integer(), null, 0));
    list = task.list(new StateSpec("l", StateKind.Declared.LIST, boxes, null, null, 0));
  }

  private void applyOldest() {
    store.apply(sealed.removeFirst(), applied, new Checkpoint(Uuid.ZERO_UUID, ++applied, 0));
  }

  @Test
  void behavesLikePlainCollectionsAcrossCutsRollbacksEvictionsAndRestarts() {
    List<Expected> now = KEYS.stream().map(key -> new Expected()).toList();
    List<Expected> atCut = now.stream().map(Expected::copy).toList();
    for (int seed = 0; seed < 20; seed++) {
      Random random = new Random(seed);
      for (int step = 0; step < 1_500; step++) {
        switch (random.nextInt(40)) {
          case 0, 1, 2 -> {
            sealed.addLast(task.cache().seal(++epoch));
            atCut = now.stream().map(Expected::copy).toList();
          }
          case 3, 4, 5 -> {
            if (!sealed.isEmpty()) {
              applyOldest(); // The processing thread hears of it only later.
            }
          }
          case 6, 7, 8 -> task.cache().applied(applied);
          case 9, 10, 11 -> task.cache().shrinkTo(random.nextInt(2_000));
          case 12 -> {
            task.cache().rollBack();
            now = atCut.stream().map(Expected::copy).toList();
          }
          default -> {
            int key = random.nextInt(KEYS.size());
            task.scope().enter(KEYS.get(key), BATCH, key);
            change(now.get(key), random);
            if (random.nextInt(5) == 0) {
              compare(now.get(key), "seed " + seed + ", step " + step);
            }
            task.scope().exit();
          }
        }
      }
      while (!sealed.isEmpty()) {
        applyOldest();
      }
      newTenure();
      now = atCut.stream().map(Expected::copy).toList();
    }
  }

  @Test
  void soItDoesWhereMapsAndListsAreTooLargeToClearEntryByEntry() {
    int ranges = 0;
    for (int seed = 0; seed < 12; seed++) {
      Random random = new Random(seed);
      int key = seed % KEYS.size();
      task.scope().enter(KEYS.get(key), BATCH, key);
      map.clear();
      list.clear();
      value.set(null);
      task.cache().save();
      Expected now = new Expected();
      Expected saved = now.copy();
      for (int step = 0; step < 400; step++) {
        String where = "seed " + seed + ", step " + step;
        task.scope().exit();
        task.scope().enter(KEYS.get(key), BATCH, key);
        switch (random.nextInt(24)) {
          case 0, 1, 2 -> {
            sealed.addLast(task.cache().seal(++epoch));
            ranges += sealed.getLast().deletedRanges().size();
            saved = now.copy();
          }
          case 3, 4, 5, 6 -> {
            if (!sealed.isEmpty()) {
              applyOldest();
            }
          }
          case 7, 8, 9, 10 -> {
            task.cache().applied(applied);
            task.cache().shrinkTo(random.nextInt(9_000));
          }
          case 11 -> {
            task.cache().save();
            saved = now.copy();
          }
          case 12, 13 -> {
            task.cache().rollBack();
            now = saved.copy();
          }
          case 14, 15 -> fill(now, random);
          case 16 -> clearWhileIterating(now, random);
          case 17 -> compare(now, where);
          case 18, 19 -> {
            int entry = random.nextInt(LARGE);
            assertThat(map.contains(entry)).as(where).isEqualTo(now.map.containsKey(entry));
          }
          default -> change(now, random);
        }
      }
      sealed.addLast(task.cache().seal(++epoch));
      while (!sealed.isEmpty()) {
        applyOldest();
      }
      newTenure();
      task.scope().enter(KEYS.get(key), BATCH, key);
      compare(now, "seed " + seed);
      task.scope().exit();
    }
    assertThat(ranges).isGreaterThan(30);
  }

  /** The values are all alike, so that many an entry gets the bytes that it had before. */
  private void fill(Expected expected, Random random) {
    for (int entry = random.nextInt(LARGE / 2); entry < LARGE; entry++) {
      map.put(entry, new Box(1));
      expected.map.put(entry, 1);
      if (expected.list.size() < LARGE) {
        list.add(new Box(1));
        expected.list.add(1);
      }
    }
  }

  private void clearWhileIterating(Expected expected, Random random) {
    var entries = map.entries();
    for (int ahead = random.nextInt(3) == 0 ? LARGE / 3 : 0;
        ahead > 0 && entries.hasNext();
        ahead--) {
      entries.next();
    }
    int last = LARGE - 1 - random.nextInt(3);
    map.get(last);
    map.clear();
    list.clear();
    expected.map.clear();
    expected.list.clear();
    assertThat(entries.hasNext()).isFalse();
    map.put(last, new Box(1));
    expected.map.put(last, 1);
  }

  private void change(Expected expected, Random random) {
    int n = 1 + random.nextInt(1_000);
    int entry = random.nextInt(90);
    switch (random.nextInt(16)) {
      case 0 -> {
        value.set(new Box(n));
        expected.value = n;
      }
      case 1 -> {
        ((Box) value.get()).n += n;
        expected.value += n;
      }
      case 2 -> {
        value.set(null);
        expected.value = 0;
      }
      case 3, 4, 5, 6 -> {
        map.put(entry, new Box(n));
        expected.map.put(entry, n);
      }
      case 7 -> {
        map.put(entry, null);
        expected.map.remove(entry);
      }
      case 8 -> changeMapWhileIterating(expected, n);
      case 9, 10, 11 -> {
        list.add(new Box(n));
        expected.list.add(n);
      }
      case 12 -> {
        if (!expected.list.isEmpty()) {
          assertThat(((Box) list.removeFirst()).n).isEqualTo(expected.list.remove(0));
        }
      }
      case 13 -> {
        if (entry + 1 < expected.list.size()) {
          list.set(entry, new Box(n));
          ((Box) list.get(entry + 1)).n = n;
          expected.list.set(entry, n);
          expected.list.set(entry + 1, n);
        }
      }
      case 14 -> {
        assertThat(map.contains(entry)).isEqualTo(expected.map.containsKey(entry));
        assertThat(map.get(entry) instanceof Box box ? (Integer) box.n : null)
            .isEqualTo(expected.map.get(entry));
      }
      default -> {
        if (n < 30) {
          map.clear();
          expected.map.clear();
        } else if (n < 60) {
          list.clear();
          expected.list.clear();
        }
      }
    }
  }

  private void changeMapWhileIterating(Expected expected, int n) {
    map.entries()
        .forEachRemaining(
            entry -> {
              int key = (Integer) entry.getKey();
              if ((key + n) % 31 == 0) {
                map.put(key, null);
                expected.map.remove(key);
              } else if ((key + n) % 5 == 0) {
                ((Box) entry.getValue()).n = n;
                expected.map.put(key, n);
              }
            });
  }

  private void compare(Expected expected, String where) {
    assertThat(((Box) value.get()).n).as(where).isEqualTo(expected.value);
    assertThat(value.isSet()).as(where).isEqualTo(expected.value != 0);
    List<Map.Entry<Object, Integer>> entries = new ArrayList<>();
    map.entries().forEachRemaining(e -> entries.add(Map.entry(e.getKey(), ((Box) e.getValue()).n)));
    assertThat(entries).as(where).isEqualTo(List.copyOf(expected.map.entrySet()));
    assertThat(map.isEmpty()).as(where).isEqualTo(expected.map.isEmpty());
    List<Integer> elements = new ArrayList<>();
    list.iterator().forEachRemaining(element -> elements.add(((Box) element).n));
    assertThat(elements).as(where).isEqualTo(expected.list).hasSize(list.size());
  }

  @Test
  void readingWritesNothingAndWhatTheStoreHasCanBeEvicted() {
    task.scope().enter(KEYS.get(0), BATCH, 0);
    map.put(1, new Box(1));
    sealed.add(task.cache().seal(1));
    task.cache().shrinkTo(0);
    assertThat(task.cache().bytes()).isPositive();
    applyOldest();
    task.cache().applied(1);

    value.get();
    map.get(1);

    assertThat(task.cache().seal(2).size()).isZero();
    task.cache().shrinkTo(0);
    assertThat(task.cache().bytes()).isZero();
  }

  @Test
  void theStoredFormatIsAsDocumented() {
    task.scope().enter(new byte[] {'a', 0}, BATCH, 0);
    list.add(new Box(7));

    Changes changes = task.cache().seal(1);

    HexFormat hex = HexFormat.of();
    assertThat(hex.formatHex(changes.key(0)))
        .isEqualTo("0102" + "6100ff" + "0001" + "0000000000000000");
    assertThat(changes.value(0)).asString().isEqualTo("\u0001{\"n\":7}");
    assertThat(hex.formatHex(changes.key(1))).isEqualTo("0102" + "6100ff" + "0001");
    assertThat(hex.formatHex(changes.value(1)))
        .isEqualTo("01" + "0000000000000000" + "0000000000000001");
  }

  @Test
  void storedKeysKeepTheOrderOfRecordKeys() {
    assertThat(KEYS.stream().map(key -> new StoredKey().of(1, key).append(-1L).toArray()).toList())
        .isSortedAccordingTo(Arrays::compareUnsigned);
  }

  @Test
  void aStoreFaultThatUserCodeSwallowsStillStopsTheCut() {
    task.scope().enter(KEYS.get(0), BATCH, 0);
    store.close();

    assertThatThrownBy(value::get).isInstanceOf(StoreFault.class);
    assertThatThrownBy(() -> task.cache().seal(1)).isInstanceOf(StoreFault.class);
  }

  @Test
  void stateCannotBeUsedOutsideItsCall() {
    assertThatThrownBy(value::get).hasMessageContaining("outside the call");
  }
}
