package dev.semel.internal.control;

import static java.util.Objects.requireNonNull;

import dev.semel.SemelException;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.model.Position;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** Where a command moves offsets. */
public sealed interface ReplayTarget {
  /** The start of every partition. */
  record Earliest() implements ReplayTarget {}

  /** The end of every partition. */
  record Latest() implements ReplayTarget {}

  /** Every partition's first record with this timestamp or a later one. */
  record Time(long millis) implements ReplayTarget {}

  /** These partitions, and no other. They may be a shuffle's. */
  record Offsets(Map<TopicPartition, Position> positions) implements ReplayTarget {}

  /** Returns the positions that it stands for, among the partitions with these starts and ends. */
  default Map<TopicPartition, Position> resolve(
      Cluster cluster, Map<TopicPartition, Long> starts, Map<TopicPartition, Long> ends) {
    if (this instanceof Offsets given) {
      return given.positions;
    }
    Map<TopicPartition, Long> offsets =
        this instanceof Time time
            ? cluster.offsetsAt(ends.keySet(), time.millis)
            : this instanceof Earliest ? starts : ends;
    Map<TopicPartition, Position> positions = new HashMap<>();
    offsets.forEach(
        (partition, offset) ->
            positions.put(
                partition, Position.at(offset < 0 ? requireNonNull(ends.get(partition)) : offset)));
    return positions;
  }

  /**
   * Throws unless a position is in the log of one of those partitions, which are of {@code topics}.
   */
  static void checkExists(
      String pipeline,
      Collection<String> topics,
      TopicPartition partition,
      Position to,
      Map<TopicPartition, Long> starts,
      Map<TopicPartition, Long> ends) {
    Long start = starts.get(partition);
    Long end = ends.get(partition);
    if (start == null || end == null) {
      throw new SemelException(
          "The pipeline %s reads no partition %d of a topic %s. It reads %s."
              .formatted(pipeline, partition.partition(), partition.topic(), topics));
    }
    // A row at the end would skip some of whatever comes there.
    if (to.offset() < start || to.offset() > (to.row() > 0 ? end - 1 : end)) {
      throw new SemelException(
          "There is no offset %s in %s, whose log starts at %d and ends at %d."
              .formatted(to.text(), partition, start, end));
    }
  }
}
