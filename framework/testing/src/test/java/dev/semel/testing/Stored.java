package dev.semel.testing;

import dev.semel.internal.control.Rescales;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.sim.Simulator;
import dev.semel.internal.sim.kafka.ModelLog;
import dev.semel.internal.sim.world.Hazards;
import dev.semel.internal.state.StoredKeys;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What a simulation has written to its changelogs.
 *
 * @param largest the size of the largest value
 * @param live how many keys have a value at the end
 * @param keyed how many of those lie under a record's key, as a counter of a task does not
 */
record Stored(long bytes, int largest, int live, int keyed) {
  static Stored by(Simulation simulation) {
    Simulator simulator = simulation.simulator();
    simulator.settle();
    Rescales rescales = simulator.command(process -> Hazards.NONE).registry().rescales();
    long bytes = 0;
    int largest = 0;
    List<byte[]> live = new ArrayList<>();
    for (var stage : simulator.plan().stages()) {
      for (ModelLog log : simulator.kafka().logs(rescales.changelogOf("job", stage.name()))) {
        Map<ByteBuffer, byte[]> keys = new HashMap<>();
        InputBatch batch = Simulator.committed(log);
        for (int i = 0; i < batch.size(); i++) {
          byte[] value = batch.value(i);
          bytes += batch.key(i).length + (value == null ? 0 : value.length);
          if (value == null) {
            keys.remove(ByteBuffer.wrap(batch.key(i)));
          } else {
            keys.put(ByteBuffer.wrap(batch.key(i)), batch.key(i));
            largest = Math.max(largest, value.length);
          }
        }
        live.addAll(keys.values());
      }
    }
    long keyed = live.stream().filter(key -> StoredKeys.recordKeyOf(key).length > 0).count();
    return new Stored(bytes, largest, live.size(), (int) keyed);
  }
}
