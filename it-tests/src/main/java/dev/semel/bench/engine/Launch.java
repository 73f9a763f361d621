package dev.semel.bench.engine;

import dev.semel.bench.Suite;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that an engine's process is told.
 *
 * @param group the consumer group, new for each run
 * @param directory an empty directory for this run
 * @param core the jar that takes the place of this build's semel-core, if any does
 * @param settings those that replace the engine's usual ones
 */
public record Launch(
    Suite suite,
    String job,
    Engine engine,
    String bootstrapServers,
    String group,
    Path directory,
    @Nullable Path core,
    Map<String, String> settings) {

  /** Returns the launch of another instance in the same group. */
  public Launch peer(String instanceId) {
    Map<String, String> own = new HashMap<>(settings);
    own.put("group.instance.id", instanceId);
    return new Launch(
        suite, job, engine, bootstrapServers, group, directory.resolve(instanceId), core, own);
  }

  public Path stateDirectory() {
    return directory.resolve("state");
  }

  /** Returns the file in which the process leaves its {@link HeapUse} as it stops. */
  public Path heapFile() {
    return directory.resolve("heap.json");
  }
}
