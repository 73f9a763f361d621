package dev.semel.internal.shuffle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.model.TaskId;
import dev.semel.internal.model.TopicRules;
import dev.semel.internal.state.Codecs;
import dev.semel.internal.state.StateCache;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.TaskState;
import dev.semel.internal.store.RocksStores;
import dev.semel.internal.store.Store;
import dev.semel.internal.watermark.Outlook;
import dev.semel.internal.watermark.Promise;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When partition 0 of a shuffle may go by the promise of its one sender. */
class UpstreamWatermarksTest {
  private static final TaskId SENDER = new TaskId("in", 0);
  private static final long EARLIER = -7;
  private static final long PRESENT = -8;

  @TempDir Path root;
  private RocksStores stores;
  private UpstreamWatermarks lanes;

  @BeforeEach
  void open() {
    stores = new RocksStores(root.resolve("stores"), 32 << 20, 1 << 20);
    Store store = stores.tryOpen(new TaskId("stage", 0));
    var cache = new StateCache(store, new TopicRules("changelog", 1_000, 0, 0, true), () -> {});
    lanes =
        new UpstreamWatermarks(
            Map.of("in", 1),
            stage -> 1,
            new TaskState(new Codecs("job", Map.of()), Map.of("lanes", 1), cache, true)
                .cells(StateSpec.ofBytes("lanes", StateKind.BuiltIn.UPSTREAM_WATERMARKS)));
  }

  @AfterEach
  void close() {
    stores.close();
  }

  /** The offsets were set by hand, so the sender's watermark began anew. */
  @ParameterizedTest
  @ValueSource(longs = {90, 100})
  void notOnTheWordOfAnEarlierTenure(long told) {
    hear(EARLIER, 100);
    Promise promise = new Promise(PRESENT, 190, told, Map.of());
    assertThat(promised(promise)).isEqualTo(100);

    hear(PRESENT, told);
    assertThat(promised(promise)).isEqualTo(190);
  }

  @Test
  void notBeforeTheLastWordThoughAGreaterOneCameEarlier() {
    hear(EARLIER, 100);
    hear(PRESENT, 50);
    Promise promise = new Promise(PRESENT, 190, 50, Map.of(0, 90L));
    assertThat(promised(promise)).isEqualTo(100);

    hear(PRESENT, 90);
    assertThat(promised(promise)).isEqualTo(190);
  }

  @Test
  void afterAWordThatVersion1HasReadOnlyOnceThePartitionIsDrained() {
    hear(Envelope.NO_TENURE, 100);
    Promise promise = new Promise(PRESENT, 190, 100, Map.of());

    assertThat(promised(promise)).isEqualTo(100);
    assertThat(lanes.promised(0, true, sender -> promise)).isEqualTo(190);
  }

  private void hear(long tenure, long watermark) {
    lanes.update(SENDER, 1, tenure, watermark, false);
  }

  private long promised(Promise promise) {
    String stamp = new Outlook(Outlook.NEVER, Map.of("5e", promise)).encode();
    return lanes.promised(0, false, sender -> Outlook.decode(stamp).promises().get("5e"));
  }
}
