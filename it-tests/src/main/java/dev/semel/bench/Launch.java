package dev.semel.bench;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * All that an engine's process is told.
 *
 * @param group the consumer group, new for each run
 * @param directory an empty directory for this run
 * @param settings those that replace the engine's usual ones
 */
record Launch(
    Suite suite,
    String job,
    Engine engine,
    String bootstrapServers,
    String group,
    Path directory,
    Map<String, String> settings) {

  /** Returns the launch of another instance in the same group. */
  Launch peer(String instanceId) {
    Map<String, String> own = new HashMap<>(settings);
    own.put("group.instance.id", instanceId);
    return new Launch(
        suite, job, engine, bootstrapServers, group, directory.resolve(instanceId), own);
  }

  Path stateDirectory() {
    return directory.resolve("state");
  }

  /** Returns the file in which the process leaves its {@link HeapUse} as it stops. */
  Path heapFile() {
    return directory.resolve("heap.json");
  }
}
