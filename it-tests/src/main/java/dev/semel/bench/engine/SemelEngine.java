package dev.semel.bench.engine;

import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.Semel;
import dev.semel.bench.job.Job;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Semel with the common tuning, and otherwise its defaults. */
final class SemelEngine {
  private SemelEngine() {}

  static AutoCloseable start(Job job, Launch launch, Consumer<Throwable> onFailure) {
    Map<String, Object> settings = new HashMap<>();
    settings.put("bootstrap.servers", launch.bootstrapServers());
    settings.put("state.dir", launch.stateDirectory().toString());
    settings.put(Tuning.STATE_MEMORY, Tuning.STATE_MEMORY_BYTES);
    settings.put("commit.interval.ms", Tuning.COMMIT_INTERVAL_MS);
    Tuning.addClients(settings);
    Tuning.override(settings, job.settings());
    Tuning.override(settings, job.semelSettings(launch.directory()));

    Tuning.override(settings, launch.settings());

    Pipeline pipeline = Pipeline.named(launch.group());
    job.describe(pipeline);
    Running running = Semel.start(pipeline, settings);
    new Thread(() -> watch(running, onFailure), "await-failure").start();
    return running;
  }

  private static void watch(Running running, Consumer<Throwable> onFailure) {
    try {
      running.await();
    } catch (InterruptedException | RuntimeException e) {
      onFailure.accept(e);
    }
  }
}
