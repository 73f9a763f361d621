package dev.semel.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.model.Changes;
import dev.semel.internal.model.TaskId;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RocksResourcesTest {
  @Test
  void emptyStoresLeaveMostOfTheMemtablesShareFree(@TempDir Path root) {
    long budgetBytes = 32 << 20;
    try (var stores = new RocksStores(root, budgetBytes, 1 << 20)) {
      for (int partition = 0; partition < 48; partition++) {
        assertThat(stores.tryOpen(new TaskId("stage", partition))).isNotNull();
      }

      assertThat(stores.usedBytes()).isLessThan(budgetBytes / 8);
    }
  }

  @Test
  void aStoreThatOutgrowsTheCacheGoesOnWithPartitionedFilesAndLosesNothing(@TempDir Path root)
      throws IOException {
    try (var shared = new RocksResources(256 << 10);
        var store = new RocksStore(root, shared, () -> {})) {
      store.open();

      write(store, 0, 20_000);
      assertThat(newestOptions(root)).contains("partition_filters=false");
      write(store, 20_000, 250_000);

      assertThat(newestOptions(root)).contains("partition_filters=true");
      assertThat(store.checkpoint().nextOffset()).isEqualTo(250_000);
      List<byte[]> keys = IntStream.range(0, 250_000).mapToObj(RocksResourcesTest::key).toList();
      assertThat(store.getAll(keys).toArray()).isEqualTo(keys.toArray());
      store.close();
      assertThat(shared.metadataFits()).isTrue();
    }
  }

  private static byte[] key(int n) {
    return ByteBuffer.allocate(6).putShort((short) 1).putInt(n).array();
  }

  private static void write(Store store, int from, int toExclusive) {
    for (int first = from; first < toExclusive; first += 10_000) {
      Changes changes = new Changes(1);
      IntStream.range(first, first + 10_000).forEach(n -> changes.add(key(n), key(n)));
      store.apply(changes, first, new Checkpoint(Uuid.ZERO_UUID, first + 10_000, 0));
    }
  }

  private static String newestOptions(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return Files.readString(
          files
              .filter(file -> file.getFileName().toString().startsWith("OPTIONS-"))
              .max(Comparator.naturalOrder())
              .orElseThrow());
    }
  }
}
