package dev.semel.internal.sim.kafka;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A group's committed offsets, and those that wait for their transaction's marker. */
final class GroupOffsets {
  /** {@code serial} is the place in the offsets topic, where the later write wins. */
  private record Write(long serial, Map<TopicPartition, OffsetAndMetadata> offsets) {}

  private final Map<TopicPartition, Write> committed = new HashMap<>();
  private final List<Write> pending = new ArrayList<>();
  private long writes;

  void commit(Map<TopicPartition, OffsetAndMetadata> offsets) {
    apply(new Write(writes++, offsets));
  }

  void commitWith(Transaction transaction, Map<TopicPartition, OffsetAndMetadata> offsets) {
    Write write = new Write(writes++, offsets);
    pending.add(write);
    transaction.owe(
        () -> {
          pending.remove(write);
          if (transaction.committed()) {
            apply(write);
          }
        });
  }

  private void apply(Write write) {
    for (TopicPartition partition : write.offsets.keySet()) {
      committed.merge(partition, write, (a, b) -> a.serial > b.serial ? a : b);
    }
  }

  @Nullable OffsetAndMetadata of(TopicPartition partition) {
    Write write = committed.get(partition);
    return write == null ? null : write.offsets.get(partition);
  }

  void forget(String topic) {
    committed.keySet().removeIf(partition -> partition.topic().equals(topic));
  }

  boolean stable(TopicPartition partition) {
    return pending.stream().noneMatch(write -> write.offsets.containsKey(partition));
  }
}
