package dev.semel.internal.kafka;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** Questions to the cluster, about topics and the pipeline's group. Thread-safe; calls block. */
public interface Cluster {
  /** A topic as the cluster has it. One that is recreated gets a new id. */
  record TopicInfo(Uuid id, int partitions, int replicas) {
    public List<TopicPartition> partitionsOf(String topic) {
      return IntStream.range(0, partitions)
          .mapToObj(partition -> new TopicPartition(topic, partition))
          .toList();
    }

    /** Returns all partitions of the named topics, each of which must be among {@code topics}. */
    public static List<TopicPartition> partitionsOf(
        Collection<String> names, Map<String, TopicInfo> topics) {
      return names.stream()
          .flatMap(
              name -> Objects.requireNonNull(topics.get(name), name).partitionsOf(name).stream())
          .toList();
    }
  }

  /** Returns those of the topics that exist. */
  Map<String, TopicInfo> describe(Collection<String> topics);

  /** Creates a topic unless it exists, and returns once it can be described. */
  TopicInfo create(String topic, int partitions, Map<String, String> config);

  /** Returns a topic's settings, or none if this client may not read them. */
  Map<String, String> config(String topic);

  Map<TopicPartition, Long> startOffsets(Collection<TopicPartition> partitions);

  /**
   * Returns the high watermarks. The last stable offsets would not do as ends, because committed
   * records can lie behind someone's open transaction.
   */
  Map<TopicPartition, Long> endOffsets(Collection<TopicPartition> partitions);

  /**
   * Returns the last stable offsets: how far a {@code read_committed} reader can get now. A
   * partition that gives no prompt answer is left out.
   */
  Map<TopicPartition, Long> stableEndOffsets(Collection<TopicPartition> partitions);

  /** Returns the first offset at or after a time, or a negative one where there is none. */
  Map<TopicPartition, Long> offsetsAt(Collection<TopicPartition> partitions, long millis);

  /**
   * Returns the group's offsets, empty where it has none. A partition with an offset in an open
   * transaction is left out: ask again.
   */
  Map<TopicPartition, Optional<OffsetAndMetadata>> stableOffsets(
      Collection<TopicPartition> partitions);

  /** Returns the group's offsets as last committed, whatever is pending. */
  Map<TopicPartition, OffsetAndMetadata> lastOffsets(Collection<TopicPartition> partitions);

  /** Deletes each partition's records before an offset, for good. */
  void deleteRecords(Map<TopicPartition, Long> before);

  /** Returns the group's members: for each member id, its {@code group.instance.id} or "". */
  Map<String, String> members();

  /** Returns the transactional ids with this prefix that have a transaction open. */
  Set<String> openTransactions(String idPrefix);

  /** Aborts these writers' open transactions, through their coordinators, and fences them. */
  void fence(Collection<String> transactionalIds);

  /** Returns the cluster's {@code transaction.version}. */
  int transactionVersion();
}
