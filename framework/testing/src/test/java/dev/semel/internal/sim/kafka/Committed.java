package dev.semel.internal.sim.kafka;

import dev.semel.internal.metrics.Wait;
import dev.semel.internal.metrics.Waits;
import dev.semel.internal.plan.Outline;
import dev.semel.internal.sim.Simulator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** What {@code semel status} would find in a simulation's cluster. */
public final class Committed {
  private Committed() {}

  public static OffsetAndMetadata offsetOf(Simulator simulator, TopicPartition partition) {
    return simulator.kafka().offsets.of(partition);
  }

  public static List<Wait> waits(Simulator simulator) {
    Outline outline = simulator.plan().outline();
    List<TopicPartition> partitions =
        outline.timedInputs().stream()
            .flatMap(topic -> simulator.kafka().logs(topic).stream())
            .map(ModelLog::partition)
            .toList();
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    Map<TopicPartition, Long> ends = new HashMap<>();
    for (TopicPartition partition : partitions) {
      offsets.put(partition, offsetOf(simulator, partition));
      ends.put(partition, simulator.kafka().log(partition).highWatermark());
    }
    return new Waits(outline.time(), partitions, offsets, Map.of(), ends).all();
  }
}
