package dev.semel.internal.sim.kafka;

import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.kafka.common.TopicPartition;

/** A consumer's positions. Its polls bring batches of any size, from any of its partitions. */
final class Fetcher {
  private static final List<Integer> BATCH_LIMITS = List.of(1, 3, 10, 500);

  private final ModelKafka kafka;
  private final int maxRecords;
  private final BiFunction<TopicPartition, Long, RuntimeException> onGone;
  private final Map<TopicPartition, Long> positions = new LinkedHashMap<>();
  private final Set<TopicPartition> paused = new HashSet<>();

  /** {@code onGone} makes the error for a position that has been deleted. */
  Fetcher(
      ModelKafka kafka, int maxRecords, BiFunction<TopicPartition, Long, RuntimeException> onGone) {
    this.onGone = onGone;
    this.kafka = kafka;
    this.maxRecords = maxRecords;
  }

  /** Adds a partition, paused. */
  void add(TopicPartition partition) {
    positions.put(partition, 0L);
    paused.add(partition);
  }

  void remove(TopicPartition partition) {
    positions.remove(partition);
  }

  void seek(TopicPartition partition, long offset) {
    positions.put(checked(partition), offset);
  }

  void setPaused(Collection<TopicPartition> partitions, boolean pause) {
    for (TopicPartition partition : partitions) {
      if (pause) {
        paused.add(checked(partition));
      } else {
        paused.remove(checked(partition));
      }
    }
  }

  private TopicPartition checked(TopicPartition partition) {
    if (!positions.containsKey(partition)) {
      throw new IllegalStateException("No current assignment for partition " + partition);
    }
    return partition;
  }

  List<InputBatch> poll(Duration timeout) {
    List<InputBatch> batches = new ArrayList<>();
    List<InputBatch> empty = new ArrayList<>();
    boolean anyWaiting = false;
    for (Map.Entry<TopicPartition, Long> position : positions.entrySet()) {
      ModelLog log = kafka.log(position.getKey());
      if (paused.contains(position.getKey())
          || !kafka.hasLeader(position.getKey())
          || position.getValue() >= log.lastStableOffset()) {
        continue;
      }
      if (position.getValue() < log.startOffset()) {
        if (!batches.isEmpty()) {
          break; // Like Kafka's consumer, it first returns what has moved a position.
        }
        throw onGone.apply(position.getKey(), position.getValue());
      }
      anyWaiting = true;
      int limit = Math.min(maxRecords, kafka.world.oneOf(BATCH_LIMITS));
      InputBatch batch = kafka.world.chance(0.7) ? log.fetch(position.getValue(), limit) : null;
      if (batch != null) {
        position.setValue(batch.next().offset());
        batches.add(batch);
      } else {
        empty.add(
            new InputBatch(position.getKey(), List.of(), Position.at(position.getValue()), true));
      }
    }
    // Kafka's consumer also lists a partition for which the fetch had no room.
    batches.addAll(batches.isEmpty() ? List.of() : empty);
    if (!anyWaiting) {
      kafka.world.blockInPoll(timeout);
    }
    return batches;
  }
}
