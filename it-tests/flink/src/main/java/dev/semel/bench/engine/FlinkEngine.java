package dev.semel.bench.engine;

import dev.semel.bench.flink.Jobs;
import dev.semel.bench.flink.Kafka;
import dev.semel.bench.flink.PointLookups;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.NullMarked;

/** Flink, exactly once, as a cluster of one task manager inside this process. */
@NullMarked
final class FlinkEngine {
  private static final String LOOPBACK = "127.0.0.1";

  private FlinkEngine() {}

  static AutoCloseable start(Launch launch, Consumer<Throwable> onFailure) throws Exception {
    Configuration settings = Configuration.fromMap(settings(launch));
    var environment = new StreamExecutionEnvironment(settings);
    Jobs.describe(
        launch.job(),
        new Kafka(
            environment,
            launch.bootstrapServers(),
            launch.group(),
            Tuning.CONSUMER,
            Tuning.PRODUCER));
    JobGraph job = environment.getStreamGraph().getJobGraph();

    var cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setNumSlotsPerTaskManager(settings.get(CoreOptions.DEFAULT_PARALLELISM))
                .setCommonBindAddress(LOOPBACK)
                .withRandomPorts()
                .build());
    cluster.start();
    cluster.submitJob(job).get();
    CompletableFuture<JobResult> ended =
        cluster
            .requestJobResult(job.getJobID())
            .whenComplete(
                (result, failure) -> {
                  if (failure != null) {
                    onFailure.accept(failure);
                  } else {
                    result.getSerializedThrowable().ifPresent(onFailure);
                  }
                });
    String savepoints = launch.directory().resolve("savepoints").toUri().toString();
    return () -> {
      try (cluster) {
        // The savepoint commits the last transaction. Draining would close the open windows.
        cluster
            .stopWithSavepoint(
                job.getJobID(), savepoints, /* terminate= */ false, SavepointFormatType.NATIVE)
            .get();
        ended.get();
      }
    };
  }

  private static Map<String, String> settings(Launch launch) {
    Map<String, String> settings = new HashMap<>();
    settings.put("jobmanager.bind-host", LOOPBACK);
    settings.put("taskmanager.bind-host", LOOPBACK);
    settings.put("rest.bind-address", LOOPBACK);
    settings.put("rest.address", LOOPBACK);
    settings.put("security.delegation.tokens.enabled", "false");
    settings.put("parallelism.default", "1");
    // A failure ends the run, where a restart would only make it look slow.
    settings.put("restart-strategy.type", "none");

    settings.put("execution.checkpointing.mode", "EXACTLY_ONCE");
    settings.put("execution.checkpointing.interval", "1 s");
    settings.put("execution.checkpointing.incremental", "true");
    settings.put(
        "execution.checkpointing.dir",
        launch.directory().resolve("checkpoints").toUri().toString());

    // Chained operators then hand records on without a copy. Kryo is an error.
    settings.put("pipeline.object-reuse", "true");
    settings.put("pipeline.generic-types", "false");
    // Fewer results then just miss a checkpoint than at the default of 200 ms.
    settings.put("pipeline.auto-watermark-interval", "50 ms");

    settings.put("state.backend.type", "rocksdb");
    settings.put("taskmanager.memory.managed.size", Tuning.STATE_MEMORY_BYTES + " b");
    settings.put("state.backend.rocksdb.localdir", launch.stateDirectory().toString());
    // Only open windows and sessions have timers, so they are few.
    settings.put("state.backend.rocksdb.timer-service.factory", "HEAP");
    // Every checkpoint flushes, and CPU is scarcer than disk.
    settings.put("state.backend.rocksdb.compression.per.level", "NO_COMPRESSION");
    // Most reads of the join and the sessions are for keys that are not there.
    settings.put("state.backend.rocksdb.use-bloom-filter", "true");
    settings.put("state.backend.rocksdb.options-factory", PointLookups.class.getName());

    // In SQL, an operator then reads and writes a key's state once for many changes.
    settings.put("table.exec.mini-batch.enabled", "true");
    settings.put("table.exec.mini-batch.allow-latency", "1 s");
    settings.put("table.exec.mini-batch.size", "20000");
    settings.put("table.optimizer.agg-phase-strategy", "TWO_PHASE");

    settings.putAll(launch.settings());
    return settings;
  }
}
