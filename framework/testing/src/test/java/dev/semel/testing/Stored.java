package dev.semel.testing;

import dev.semel.internal.model.InputBatch;
import dev.semel.internal.sim.Simulator;
import dev.semel.internal.sim.kafka.ModelLog;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;

/**
 * What a simulation has written to its changelogs.
 *
 * @param largest the size of the largest value
 * @param live how many keys have a value at the end
 */
record Stored(long bytes, int largest, int live) {
  static Stored by(Simulation simulation) {
    Simulator simulator = simulation.simulator();
    simulator.settle();
    long bytes = 0;
    int largest = 0;
    int live = 0;
    for (var stage : simulator.plan().stages()) {
      for (ModelLog log : simulator.kafka().logs("job--" + stage.name() + "-changelog")) {
        Set<ByteBuffer> keys = new HashSet<>();
        InputBatch batch = Simulator.committed(log);
        for (int i = 0; i < batch.size(); i++) {
          byte[] value = batch.value(i);
          bytes += batch.key(i).length + (value == null ? 0 : value.length);
          if (value == null) {
            keys.remove(ByteBuffer.wrap(batch.key(i)));
          } else {
            keys.add(ByteBuffer.wrap(batch.key(i)));
            largest = Math.max(largest, value.length);
          }
        }
        live += keys.size();
      }
    }
    return new Stored(bytes, largest, live);
  }
}
