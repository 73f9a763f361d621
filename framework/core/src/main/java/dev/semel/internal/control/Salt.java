package dev.semel.internal.control;

import dev.semel.SemelException;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.plan.Names;
import java.util.List;

/** A random text that is the same for all who can read a pipeline's topics, and for no one else. */
public final class Salt {
  private Salt() {}

  /** Asks the cluster for the id of the control topic. */
  public static String of(Registry registry) {
    String topic = Names.controlTopic(registry.pipeline);
    Cluster.TopicInfo info = registry.cluster.describe(List.of(topic)).get(topic);
    if (info == null) {
      throw new SemelException("The topic " + topic + " was deleted.");
    }
    return info.id().toString();
  }
}
