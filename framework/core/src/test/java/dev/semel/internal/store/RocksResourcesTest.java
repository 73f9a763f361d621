package dev.semel.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.model.TaskId;
import java.nio.file.Path;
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
}
