package dev.semel.internal.kafka;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** Questions to the cluster, about topics and the pipeline's group. Thread-safe; calls block. */
public interface Cluster {
  /** How long a broker is given to hear of a topic that may just have been created. */
  Duration USUAL_LAG = Duration.ofSeconds(5);

  /** How long a topic that is known to have existed must be missing before it counts as deleted. */
  Duration LONGEST_LAG = Duration.ofSeconds(10);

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

  /**
   * Returns those of the topics that exist. The broker that answers may lag. So a topic that this
   * client has seen is never reported with fewer partitions or an earlier id, and is left out only
   * once it has been missing for {@link #LONGEST_LAG}.
   */
  Map<String, TopicInfo> describe(Collection<String> topics);

  /**
   * Describes topics that should exist, with at least so many partitions each. It returns once all
   * do, or when the patience has run out.
   */
  Map<String, TopicInfo> expect(Map<String, Integer> leastPartitions, Duration patience);

  /** Describes topics that should exist, and waits out the {@link #USUAL_LAG} for any other. */
  default Map<String, TopicInfo> expect(Collection<String> topics) {
    return expect(
        topics.stream().distinct().collect(Collectors.toMap(topic -> topic, topic -> 1)),
        USUAL_LAG);
  }

  /** Says which id a topic had when it was last used, so that another counts only once it lasts. */
  void recall(String topic, Uuid id);

  /** Creates a topic unless it exists, and returns once it can be described. */
  TopicInfo create(String topic, int partitions, Map<String, String> config);

  /** Returns a topic's settings, or none if this client may not read them. */
  Map<String, String> config(String topic);

  /** Returns how many brokers are up. */
  int brokers();

  /** Returns the start of every partition, or throws. */
  Map<TopicPartition, Long> startOffsets(Collection<TopicPartition> partitions);

  /**
   * Returns the high watermark of every partition, or throws. The last stable offsets would not do
   * as ends, because committed records can lie behind someone's open transaction.
   */
  Map<TopicPartition, Long> endOffsets(Collection<TopicPartition> partitions);

  /** As {@link #knownEndOffsets}, for the starts. */
  Map<TopicPartition, Long> knownStartOffsets(Collection<TopicPartition> partitions);

  /**
   * Returns the high watermarks of those partitions whose leader answers. One that has no leader
   * holds up the others for about a second, and is left out: nothing is known of it.
   */
  Map<TopicPartition, Long> knownEndOffsets(Collection<TopicPartition> partitions);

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

  /**
   * Deletes each partition's records before an offset, for good. Returns the partitions where it
   * did, which leaves out those with no leader.
   */
  Set<TopicPartition> deleteRecords(Map<TopicPartition, Long> before);

  /** Returns the group's members: for each member id, its {@code group.instance.id} or "". */
  Map<String, String> members();

  /** Returns the transactional ids with this prefix that have a transaction open. */
  Set<String> openTransactions(String idPrefix);

  /** Aborts these writers' open transactions, through their coordinators, and fences them. */
  void fence(Collection<String> transactionalIds);

  /** Returns the cluster's {@code transaction.version}. */
  int transactionVersion();
}
