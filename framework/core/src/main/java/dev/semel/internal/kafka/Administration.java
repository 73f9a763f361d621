package dev.semel.internal.kafka;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** What only commands and an instance's watchers ask of the cluster. Thread-safe; calls block. */
public interface Administration extends Repartitioning {
  /** A member of the group. {@code worker} is its {@code group.instance.id}. */
  record Owner(String worker, String host) {}

  /**
   * The oldest open transaction of a partition, which {@code read_committed} readers cannot get
   * past.
   */
  record OpenTransaction(
      TopicPartition partition,
      long startOffset,
      long producerId,
      String transactionalId,
      long lastWriteMillis) {}

  /** Returns a view of another group, through the same client. */
  Administration ofGroup(String group);

  /**
   * Returns how many members the group has, be it of consumers or under the protocol of Kafka
   * Streams.
   */
  int membersOfAnyKind();

  Set<String> topics();

  /** Returns the members of the group, each with its partitions. */
  Map<Owner, Set<TopicPartition>> assignments();

  /**
   * Returns the members for which the coordinator plans no partition, under the consumer protocol.
   */
  Set<String> spareMembers();

  /** Leaves out the partitions that have none. */
  List<OpenTransaction> oldestTransactions(Collection<TopicPartition> partitions);

  /** Returns every offset that the group has. */
  Map<TopicPartition, OffsetAndMetadata> allOffsets();

  /** Only while the group is empty. */
  void setOffsets(Map<TopicPartition, OffsetAndMetadata> offsets);

  void deleteOffsets(Set<TopicPartition> partitions);

  /** Deletes those of the topics that exist, and returns once they can no longer be described. */
  void delete(Collection<String> topics);
}
