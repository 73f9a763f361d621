package dev.semel.internal.kafka;

import dev.semel.internal.kafka.Cluster.TopicInfo;
import java.util.Collection;
import java.util.List;
import org.apache.kafka.common.Uuid;

/**
 * What a rescale asks of the cluster besides. Each change can be asked for twice. Thread-safe;
 * calls block.
 */
public interface Repartitioning extends Cluster {
  TopicSetup setupOf(String topic);

  /** Creates a topic unless it exists, and returns once it can be described. */
  TopicInfo create(String topic, int partitions, TopicSetup setup);

  /** Gives a topic so many partitions, unless it has them. */
  void grow(String topic, int partitions);

  /** Deletes a topic if it has this id. So a caller that is late cannot delete its successor. */
  void delete(String topic, Uuid id);

  /** Returns why the cluster would not delete these topics, as clauses. It changes nothing. */
  List<String> obstaclesToDeleting(Collection<String> topics);

  /** Likewise for creating them, whether or not they exist now. */
  List<String> obstaclesToCreating(Collection<String> topics);

  /** Likewise for adding partitions. */
  List<String> obstaclesToGrowing(Collection<String> topics);

  /** Likewise for setting the group's offsets in these topics, and if so for deleting some. */
  List<String> obstaclesToMovingOffsets(Collection<String> topics, boolean deleting);
}
