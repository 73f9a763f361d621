package dev.semel.internal.kafka;

import static dev.semel.internal.kafka.Answers.awaitUnless;

import dev.semel.SemelException;
import dev.semel.internal.kafka.Cluster.TopicInfo;
import java.time.Duration;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Describes topics. Any broker may answer, also one that lags, so a topic that should exist counts
 * as gone only once that has lasted. Thread-safe.
 */
final class TopicLookup {
  private static final Duration FIRST_PAUSE = Duration.ofMillis(20);
  private static final Duration LONGEST_PAUSE = Duration.ofMillis(200);

  private final Admin admin;
  private final SeenTopics seen = new SeenTopics();

  /** The partitions that had a leader when each topic was last described. */
  private final Map<String, BitSet> led = new ConcurrentHashMap<>();

  TopicLookup(Admin admin) {
    this.admin = admin;
  }

  /** Expects those of the topics that this client has seen before. */
  Map<String, TopicInfo> describe(Collection<String> topics) {
    Map<String, Integer> least = new HashMap<>();
    topics.forEach(topic -> least.put(topic, seen.has(topic) ? 1 : 0));
    return expect(least, Cluster.LONGEST_LAG);
  }

  /**
   * Asks again for each topic until it has so many partitions, or the patience has run out. It
   * always waits out a doubt about a topic's id.
   */
  Map<String, TopicInfo> expect(Map<String, Integer> leastPartitions, Duration patience) {
    Set<String> unsettled = new HashSet<>();
    Map<String, TopicInfo> found = askOnce(leastPartitions.keySet(), unsettled);
    long deadlineNanos = System.nanoTime() + patience.toNanos();
    for (Duration pause = FIRST_PAUSE; ; pause = longer(pause)) {
      List<String> doubted =
          leastPartitions.entrySet().stream()
              .filter(
                  least ->
                      partitionsIn(found, least.getKey()) < least.getValue()
                          || unsettled.contains(least.getKey()))
              .map(Map.Entry::getKey)
              .toList();
      if (doubted.isEmpty() || (unsettled.isEmpty() && System.nanoTime() - deadlineNanos >= 0)) {
        doubted.stream().filter(topic -> !found.containsKey(topic)).forEach(seen::missed);
        return found;
      }
      Answers.pause("describe the topics " + doubted, pause);
      found.keySet().removeAll(unsettled);
      found.putAll(askOnce(doubted, unsettled));
    }
  }

  private static Duration longer(Duration pause) {
    return Duration.ofMillis(Math.min(2 * pause.toMillis(), LONGEST_PAUSE.toMillis()));
  }

  private static int partitionsIn(Map<String, TopicInfo> found, String topic) {
    TopicInfo info = found.get(topic);
    return info == null ? 0 : info.partitions();
  }

  /** Leaves in {@code unsettled} the topics whose answer came while their id was in doubt. */
  private Map<String, TopicInfo> askOnce(Collection<String> topics, Set<String> unsettled) {
    Map<String, TopicInfo> found = new HashMap<>();
    unsettled.clear();
    oneBrokersView(topics)
        .forEach(
            (topic, answer) -> {
              synchronized (seen) {
                TopicInfo newest = seen.update(topic, answer, System.nanoTime());
                if (newest != null) {
                  found.put(topic, newest);
                }
                if (newest != null && seen.inDoubt(topic)) {
                  unsettled.add(topic);
                }
              }
            });
    return found;
  }

  /** Returns those of the topics that the broker which happens to be asked knows. */
  Map<String, TopicInfo> oneBrokersView(Collection<String> topics) {
    Map<String, TopicInfo> found = new HashMap<>();
    admin
        .describeTopics(topics)
        .topicNameValues()
        .forEach(
            (name, future) -> {
              var answer =
                  awaitUnless(
                      "describe topic " + name, future, UnknownTopicOrPartitionException.class);
              answer.ifPresent(topic -> found.put(name, info(topic)));
              if (answer.isPresent() || led.containsKey(name)) {
                led.put(name, answer.map(TopicLookup::ledIn).orElseGet(BitSet::new));
              }
            });
    return found;
  }

  private static TopicInfo info(TopicDescription topic) {
    if (topic.topicId() == null || topic.topicId().equals(Uuid.ZERO_UUID)) {
      throw new SemelException(
          ("The broker gives no id for the topic %s. Without ids Semel cannot tell a topic from a"
                  + " deleted one of the same name, and would trust state that is stale. Use Kafka"
                  + " 2.8 or later, with inter.broker.protocol.version at least 2.8 if that is set.")
              .formatted(topic.name()));
    }
    return new TopicInfo(
        topic.topicId(), topic.partitions().size(), topic.partitions().get(0).replicas().size());
  }

  private static BitSet ledIn(TopicDescription topic) {
    BitSet numbers = new BitSet();
    topic.partitions().stream()
        .filter(partition -> partition.leader() != null && !partition.leader().isEmpty())
        .forEach(partition -> numbers.set(partition.partition()));
    return numbers;
  }

  /** Returns those that are thought to have a leader. It asks only about those that had none. */
  List<TopicPartition> withLeader(Collection<TopicPartition> partitions) {
    lookAgainAt(partitions.stream().filter(partition -> !hadLeader(partition)).toList());
    return partitions.stream().filter(this::hadLeader).toList();
  }

  void lookAgainAt(Collection<TopicPartition> partitions) {
    if (!partitions.isEmpty()) {
      var unused =
          oneBrokersView(partitions.stream().map(TopicPartition::topic).distinct().toList());
    }
  }

  /** A partition that was never described is given the benefit of the doubt. */
  boolean hadLeader(TopicPartition partition) {
    BitSet numbers = led.get(partition.topic());
    return numbers == null || numbers.get(partition.partition());
  }

  void recall(String topic, Uuid id) {
    seen.recall(topic, id, System.nanoTime());
  }

  void noteDeleted(String topic) {
    seen.deleted(topic);
  }
}
