package dev.semel.it;

import dev.semel.Pipeline;
import dev.semel.harness.Directories;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.plan.PlanAccess;
import dev.semel.internal.rescale.Cleanup;
import dev.semel.internal.rescale.Deployed;
import dev.semel.internal.rescale.Rescale;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.store.RocksStores;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Does what {@code semel rescale} does, in this JVM, for pipelines that are in no jar. */
public record Rescaling(Map<String, ?> client, Pipeline pipeline, Path scratch) {
  public Rescaling(String servers, Pipeline pipeline, Path scratch) {
    this(Map.of("bootstrap.servers", servers), pipeline, scratch);
  }

  public void rescale(String stage, int tasks) {
    rescale(stage, tasks, line -> {});
  }

  public void rescale(String stage, int tasks, Consumer<String> progress) {
    try (Connection connection = connect();
        RocksStores disk = new RocksStores(Directories.create(scratch, "rescale"), 16 << 20, 0)) {
      new Rescale(PlanAccess.planOf(pipeline), stage, tasks, Deployed.through(connection))
          .execute(disk, progress);
    }
  }

  public void prune() {
    try (Connection connection = connect()) {
      Cleanup.prune(Deployed.through(connection)).execute();
    }
  }

  private Connection connect() {
    Map<String, Object> settings = new HashMap<>(Patience.SETTINGS);
    settings.putAll(client);
    return Connection.open(Settings.of(settings), pipeline.name());
  }
}
