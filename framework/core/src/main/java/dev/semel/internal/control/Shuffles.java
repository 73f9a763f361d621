package dev.semel.internal.control;

import dev.semel.SemelException;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.kafka.Cluster.TopicInfo;
import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.model.ShuffleTopic;
import dev.semel.internal.plan.Outbox;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.shuffle.ShuffleSpec;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates a plan's shuffle topics, and deletes the records that have been consumed from them. */
public final class Shuffles {
  private static final Logger LOG = LoggerFactory.getLogger(Shuffles.class);

  private final Cluster cluster;
  private final Map<String, ShuffleTopic> byTopic = new HashMap<>();
  private final List<Outbox> outboxes;
  private final Map<String, Uuid> outboxIds = new HashMap<>();
  private final SinkRecords sinks;
  private final Map<TopicPartition, Long> purgedBefore = new HashMap<>();

  /** Adds the topics that it creates to {@code topics}, which has all others that exist. */
  Shuffles(
      Plan plan,
      Rescales rescales,
      Cluster cluster,
      SinkRecords sinks,
      Map<String, TopicInfo> topics,
      int maxRecordBytes) {
    this.cluster = cluster;
    this.outboxes = plan.outboxes();
    this.sinks = sinks;
    Map<String, Integer> tasks = taskCounts(plan, rescales, topics);
    for (Stage stage : plan.stages()) {
      for (ShuffleSpec shuffle : stage.received()) {
        String topic = shuffle.topic().name();
        int count = Objects.requireNonNull(tasks.get(stage.name()));
        TopicInfo info =
            topics.computeIfAbsent(
                topic, missing -> TopicKind.SHUFFLE.create(cluster, topic, count));
        Map<String, Integer> senders = new TreeMap<>();
        plan.sendersTo(shuffle)
            .forEach(sender -> senders.put(sender.name(), tasks.get(sender.name())));
        byTopic.put(
            topic,
            new ShuffleTopic(
                OutputTopics.rulesOf(topic, checkedConfig(topic), maxRecordBytes),
                info.partitions(),
                senders));
      }
    }
    outboxes.forEach(
        outbox ->
            outboxIds.put(outbox.topic(), Objects.requireNonNull(topics.get(outbox.topic())).id()));
  }

  /** Returns how many tasks each stage has or will have. */
  public static Map<String, Integer> taskCounts(
      Plan plan, Rescales rescales, Map<String, TopicInfo> topics) {
    Map<String, Integer> tasks = new HashMap<>();
    for (Stage stage : plan.stages()) {
      tasks.put(stage.name(), tasksOf(stage, plan, rescales, topics, tasks));
    }
    return tasks;
  }

  /**
   * Goes by a topic of the stage that exists, or else by the author, by its last rescale, or by its
   * senders.
   */
  private static int tasksOf(
      Stage stage,
      Plan plan,
      Rescales rescales,
      Map<String, TopicInfo> topics,
      Map<String, Integer> upstream) {
    int count =
        Stream.of(
                stage.inputs().stream()
                    .map(topics::get)
                    .filter(Objects::nonNull)
                    .map(TopicInfo::partitions),
                Stream.ofNullable(topics.get(rescales.changelogOf(plan.pipeline(), stage.name())))
                    .map(TopicInfo::partitions),
                stage.received().stream().map(ShuffleSpec::partitions).filter(given -> given > 0),
                Stream.of(rescales.of(stage.name()).tasks()).filter(rescaled -> rescaled > 0),
                stage.received().stream()
                    .filter(shuffle -> !shuffle.replies())
                    .flatMap(shuffle -> plan.sendersTo(shuffle).stream())
                    .map(sender -> Objects.requireNonNull(upstream.get(sender.name())))
                    .sorted(Comparator.reverseOrder()))
            .flatMap(counts -> counts)
            .findFirst()
            .orElseThrow();
    for (ShuffleSpec shuffle : stage.received()) {
      if (shuffle.partitions() > 0 && shuffle.partitions() != count) {
        if (shuffle.sink() != null) {
          throw new SemelException(
              "The outbox %s has %d partitions, and keeps them. Give its sink partitions(%2$d), or a new name."
                  .formatted(shuffle.topic().name(), count));
        }
        throw new SemelException(
            ("The shuffle '%s' is to have %d partitions, but the stage '%s' that reads it has %d"
                    + " tasks, by its topics %s. Give it that number or none, or change the stage with: semel rescale %s --stage %3$s --to %2$d")
                .formatted(
                    shuffle.name(),
                    shuffle.partitions(),
                    stage.name(),
                    count,
                    stage.inputs(),
                    plan.pipeline()));
      }
    }
    return count;
  }

  private Map<String, String> checkedConfig(String topic) {
    Map<String, String> config = cluster.config(topic);
    Map<String, String> needed = TopicKind.SHUFFLE.needed();
    for (String name : needed.keySet()) {
      if (!Objects.equals(config.get(name), needed.get(name))) {
        throw new SemelException(
            config.isEmpty()
                ? "The settings of the topic %s cannot be read. Allow DescribeConfigs on it."
                    .formatted(topic)
                : "The topic %s has %s=%s, which could lose records. Set it to %s."
                    .formatted(topic, name, config.get(name), needed.get(name)));
      }
    }
    return config;
  }

  public ShuffleTopic of(String topic) {
    return Objects.requireNonNull(byTopic.get(topic), topic);
  }

  List<TopicPartition> partitions() {
    return byTopic.entrySet().stream()
        .flatMap(
            shuffle ->
                IntStream.range(0, shuffle.getValue().partitions())
                    .mapToObj(partition -> new TopicPartition(shuffle.getKey(), partition)))
        .toList();
  }

  /**
   * Deletes what lies below the committed offsets of these partitions, but for what an outbox still
   * keeps. One thread at a time.
   */
  public void purge(Predicate<TopicPartition> chosen, long nowMillis) {
    List<TopicPartition> partitions = partitions().stream().filter(chosen).toList();
    if (partitions.isEmpty()) {
      return;
    }
    try {
      Map<TopicPartition, Long> before = new HashMap<>();
      cluster
          .lastOffsets(partitions)
          .forEach((partition, offset) -> before.put(partition, offset.offset()));
      before.entrySet().removeAll(purgedBefore.entrySet());
      outboxes.forEach(outbox -> spareKept(outbox, before, nowMillis));
      before.entrySet().removeAll(purgedBefore.entrySet());
      if (!before.isEmpty()) {
        before.keySet().retainAll(cluster.deleteRecords(before));
        purgedBefore.putAll(before);
      }
    } catch (KafkaFault e) {
      LOG.warn("{} Consumed records stay in the shuffles for now.", e.getMessage());
    }
  }

  private void spareKept(Outbox outbox, Map<TopicPartition, Long> before, long nowMillis) {
    Uuid id = Objects.requireNonNull(outboxIds.get(outbox.topic()));
    before.replaceAll(
        (partition, offset) ->
            partition.topic().equals(outbox.topic())
                ? sinks.writtenLongAgo(
                    id, partition.partition(), offset, nowMillis, outbox.sink().keep().toMillis())
                : offset);
  }
}
