package dev.semel.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.internal.model.Changes;
import dev.semel.internal.model.TaskId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class RocksStoresTest {
  private static final TaskId TASK = new TaskId("my-stage", 3);
  private static final Uuid CHANGELOG = new Uuid(1, 2);
  private static final long BUDGET = 8 << 20;

  @TempDir Path root;
  private RocksStores stores;

  @BeforeEach
  void open() {
    stores = new RocksStores(root, BUDGET, 1 << 20);
  }

  @AfterEach
  void close() {
    stores.close();
  }

  private static Checkpoint at(long offset) {
    return new Checkpoint(CHANGELOG, offset, 99);
  }

  private static byte[] key(int n) {
    return new byte[] {0, 1, (byte) n};
  }

  @Test
  void keepsChangesAndTheirCheckpointAcrossAClose() {
    byte[] large = new byte[70_000];
    Changes changes = new Changes(1);
    changes.add(key(1), new byte[] {1});
    changes.add(key(2), large);
    changes.add(key(3), new byte[0]);
    changes.add(key(1), null);
    try (Store store = stores.tryOpen(TASK)) {
      assertThat(store.checkpoint()).isNull();
      store.apply(changes, 0, at(5));
    }

    try (Store store = stores.tryOpen(TASK)) {
      assertThat(store.checkpoint()).isEqualTo(at(5));
      assertThat(store.getAll(List.of(key(1), key(2), key(3))))
          .containsExactly(null, large, new byte[0]);
    }
    assertThat(stores.present()).containsExactly(TASK);
  }

  @Test
  void takesOnlyABatchThatStartsWhereItEnds() {
    Store store = stores.tryOpen(TASK);
    store.apply(new Changes(0), 0, at(5));

    assertThatThrownBy(() -> store.apply(new Changes(0), 6, at(9)))
        .hasMessageContaining("ends at changelog offset 5");
    assertThatThrownBy(() -> store.apply(new Changes(0), 5, at(4)))
        .isInstanceOf(IllegalStateException.class);
  }

  @Test
  void servesOneTenureAtATimeAndNoneAfterItsEnd() {
    Store store = stores.tryOpen(TASK);
    assertThat(stores.tryOpen(TASK)).isNull();

    store.close();

    assertThat(stores.tryOpen(TASK)).isNotNull();
    assertThatThrownBy(() -> store.apply(new Changes(0), 0, at(1))).isInstanceOf(StoreFault.class);
    assertThatThrownBy(() -> store.get(key(1))).hasMessageContaining("closed");
  }

  @Test
  void manyStoresShareOneBudget() {
    Random random = new Random(1);
    List<Store> open = new ArrayList<>();
    for (int partition = 0; partition < 16; partition++) {
      open.add(stores.tryOpen(new TaskId("stage", partition)));
    }
    long peak = 0;
    for (int round = 0; round < 40; round++) {
      for (Store store : open) {
        Changes changes = new Changes(200);
        for (int i = 0; i < 200; i++) {
          byte[] bytes = new byte[500];
          random.nextBytes(bytes);
          changes.add(Arrays.copyOf(bytes, 12), bytes);
        }
        store.apply(changes, round, at(round + 1));
        assertThat(store.scan(changes.key(0), new byte[] {-1, -1, -1}, 50).value(0))
            .isEqualTo(changes.value(0));
        peak = Math.max(peak, stores.usedBytes());
      }
    }

    // Eight times the budget was written. Memtables that wait for their flush can overshoot it.
    assertThat(peak).isBetween(BUDGET / 2, 2 * BUDGET);
  }

  @Test
  void theStateDirectoryKeepsItsIdentityAndHasOneHolder() throws Exception {
    String id;
    try (var directory = StateDirectory.lock(root, "job")) {
      id = directory.instanceId();
      assertThatThrownBy(() -> StateDirectory.lock(root.resolve("."), "job"))
          .hasMessageContaining("in use");
    }
    try (var directory = StateDirectory.lock(root, "job")) {
      assertThat(directory.instanceId()).isEqualTo(id);
    }
    Files.writeString(root.resolve("job/identity"), "format=2\n");
    assertThatThrownBy(() -> StateDirectory.lock(root, "job"))
        .hasMessageContainingAll("The state directory", "written by a newer Semel, in format 2");
  }

  /** RocksDB writes a file of its options whenever they change. */
  private String options() throws IOException {
    try (Stream<Path> files = Files.list(root.resolve(TASK.toString()))) {
      return Files.readString(
          files
              .filter(file -> file.getFileName().toString().startsWith("OPTIONS-"))
              .max(Comparator.naturalOrder())
              .orElseThrow());
    }
  }

  private static Changes large(int n) {
    Changes changes = new Changes(1);
    changes.add(key(n), new byte[600_000]);
    return changes;
  }

  @Test
  void onlyARestoreMayRunFarAheadOfTheCompactions() throws IOException {
    Store store = stores.tryOpen(TASK);

    store.applyInBulk(large(1), 0, at(1));
    assertThat(options()).contains("level0_slowdown_writes_trigger=128");

    store.apply(large(2), 1, at(2));
    assertThat(options()).contains("level0_slowdown_writes_trigger=20");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aFullDiskIsNamedAlsoWhenOnlyTheOptionsFindNoRoom() throws IOException {
    Store store = stores.tryOpen(TASK);
    List<Path> nextOptions = new ArrayList<>();
    for (int number = 0; number < 100; number++) {
      Path file = root.resolve(TASK.toString()).resolve("OPTIONS-%06d.dbtmp".formatted(number));
      nextOptions.add(Files.createSymbolicLink(file, Path.of("/dev/full")));
    }

    assertThatThrownBy(() -> store.applyInBulk(large(1), 0, at(1)))
        .hasMessageContainingAll("OPTIONS-", "The disk is full");

    for (Path link : nextOptions) {
      Files.deleteIfExists(link); // JUnit would warn of each.
    }
  }
}
