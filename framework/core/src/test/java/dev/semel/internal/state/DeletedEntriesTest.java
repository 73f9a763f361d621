package dev.semel.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.model.TaskId;
import dev.semel.internal.model.TopicRules;
import dev.semel.internal.store.Checkpoint;
import dev.semel.internal.store.RocksStores;
import dev.semel.internal.store.Store;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.rocksdb.PerfContext;
import org.rocksdb.PerfLevel;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/** Scans of a map that has had many more entries than it has, over real RocksDB. */
class DeletedEntriesTest {
  private static final int RECORDS = 5_000;

  @TempDir Path root;
  private RocksStores stores;
  private Store store;
  private TaskState task;
  private KeyedMap map;
  private long epoch;

  @BeforeEach
  void open() {
    stores = new RocksStores(root.resolve("stores"), 32 << 20, 1 << 20);
    store = stores.tryOpen(new TaskId("stage", 0));
    task =
        new TaskState(
            new Codecs("job", Map.of()),
            Map.of("m", 1),
            new StateCache(store, new TopicRules("changelog", 1_000, 0, 0, true), () -> {}),
            true);
    map =
        task.map(new StateSpec("m", StateKind.Declared.MAP, Serdes.Long(), Serdes.Long(), null, 0));
    task.scope().enter(new byte[] {'k'}, null, 0);
  }

  @AfterEach
  void close() {
    stores.close();
  }

  private void commit() {
    store.apply(task.cache().seal(epoch + 1), epoch, new Checkpoint(Uuid.ZERO_UUID, ++epoch, 0));
    task.cache().applied(epoch);
  }

  @ParameterizedTest(name = "{0} entries, keys going by {1}, a commit every {2} records")
  @CsvSource({"10, 1, 25", "10, 1, 2500", "3, -1, 25", "3, -1, 2500", "0, 1, 25", "2000, 1, 2500"})
  void aQueueDoesNotWalkItsDeletedEntriesAgain(int length, int step, int epochRecords)
      throws RocksDBException {
    // RocksDB counts by thread, whichever database is read.
    try (RocksDB any = RocksDB.open(root.resolve("any").toString())) {
      any.setPerfLevel(PerfLevel.ENABLE_COUNT);
      PerfContext counts = any.getPerfContext();
      counts.reset();
      for (long n = 0; n < RECORDS; n++) {
        assertThat(map.isEmpty()).isEqualTo(n == 0 || length == 0);
        map.put(RECORDS + step * n, n);
        if (n % epochRecords == 0) {
          commit();
        }
        if (n >= length) {
          map.put(RECORDS + step * (n - length), null);
        }
      }
      long skippedByRocksDb = counts.getInternalDeleteSkippedCount();
      any.setPerfLevel(PerfLevel.DISABLE);
      LongAdder lookups = new LongAdder();
      task.cache().count(lookups, lookups);

      assertThat(skippedByRocksDb).isPositive().isLessThan(40L * RECORDS);
      assertThat(lookups.sum()).isLessThan(15L * RECORDS);
    }
  }

  @Test
  void whatIsWrittenOrRolledBackIntoARunOfDeletionsIsFound() {
    Random random = new Random(1);
    TreeSet<Long> now = new TreeSet<>();
    TreeSet<Long> saved = new TreeSet<>();
    for (int round = 0; round < 1_500; round++) {
      long first = random.nextInt(1_000);
      boolean adding = random.nextInt(3) == 0;
      for (long key = first, end = first + 1 + random.nextInt(adding ? 90 : 200);
          key < end;
          key += adding ? 1 + random.nextInt(2) : 1) {
        map.put(key, adding ? key : null);
        if (adding) {
          now.add(key);
        } else {
          now.remove(key);
        }
      }
      assertThat(keys()).as("round " + round).isEqualTo(List.copyOf(now));
      if (random.nextInt(5) == 0) {
        task.cache().rollBack();
        now = new TreeSet<>(saved);
      } else if (random.nextInt(3) == 0) {
        commit();
        saved = new TreeSet<>(now);
      }
      assertThat(keys()).as("round " + round).isEqualTo(List.copyOf(now));
    }
  }

  private List<Object> keys() {
    List<Object> keys = new ArrayList<>();
    map.entries().forEachRemaining(entry -> keys.add(entry.getKey()));
    return keys;
  }
}
