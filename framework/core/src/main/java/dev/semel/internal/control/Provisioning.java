package dev.semel.internal.control;

import dev.semel.SemelException;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.kafka.Cluster.TopicInfo;
import dev.semel.internal.plan.Names;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.Stage;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds a pipeline's topics as it starts, and creates and checks its internal ones. */
final class Provisioning {
  private static final Logger LOG = LoggerFactory.getLogger(Provisioning.class);

  private static final String TRUNCATED = "truncated/";
  private static final long DEFAULT_TOMBSTONE_MILLIS = Duration.ofDays(1).toMillis();

  /** Those that are known to exist so far. */
  final Map<String, TopicInfo> topics = new HashMap<>();

  private final Plan plan;
  private final Cluster cluster;
  private final ControlTopic control;
  private final KnownTopics known;
  private final Map<TopicPartition, Long> changelogEnds = new HashMap<>();

  /** The changelogs' partitions that gave no end. */
  private List<TopicPartition> leaderless = List.of();

  private boolean committedBefore;

  Provisioning(Plan plan, Cluster cluster, ControlTopic control, KnownTopics known) {
    this.plan = plan;
    this.cluster = cluster;
    this.control = control;
    this.known = known;
  }

  /**
   * Reads the control topic, which it may create, and returns the group's members from before that.
   */
  Collection<String> begin() {
    List<String> names = known.names();
    names.add(plan.controlTopic());
    checkInputsExist();
    topics.putAll(cluster.describe(names));
    // Looked at before the control topic is read, or a peer's first commit would seem an orphan.
    List<TopicPartition> changelogs = changelogPartitions();
    changelogEnds.putAll(cluster.knownEndOffsets(changelogs));
    leaderless = changelogs.stream().filter(one -> !changelogEnds.containsKey(one)).toList();
    committedBefore = hasStampedOffsets();
    Collection<String> members =
        topics.containsKey(plan.controlTopic()) ? cluster.members().values() : List.of();
    ensureInternal(plan.controlTopic(), 1);
    control.refresh();
    return members;
  }

  /**
   * Creates the topics of redrives and receipts if they are missing, and returns the former's end.
   */
  long redrives() {
    String receipts = Names.receiptPartition(plan.pipeline()).topic();
    topics.putAll(cluster.describe(List.of(receipts)));
    ensureInternal(receipts, 1);
    TopicPartition redrives = plan.redrivePartition();
    topics.computeIfAbsent(
        redrives.topic(), missing -> TopicKind.REDRIVES.create(cluster, missing, 1));
    return cluster.endOffsets(List.of(redrives)).getOrDefault(redrives, 0L);
  }

  private void checkInputsExist() {
    List<String> read = Stream.concat(plan.sources().stream(), plan.tableNames().stream()).toList();
    topics.putAll(cluster.expect(read));
    List<String> missing = read.stream().filter(topic -> !topics.containsKey(topic)).toList();
    if (!missing.isEmpty()) {
      throw Deployment.missingInput(plan.pipeline(), String.join(" and the topic ", missing));
    }
  }

  private List<TopicPartition> changelogPartitions() {
    return partitionsOf(
        known.names().stream().filter(t -> !plan.reads(t) && topics.containsKey(t)).toList());
  }

  private boolean hasStampedOffsets() {
    return cluster.lastOffsets(partitionsOf(plan.sources())).values().stream()
        .anyMatch(offset -> Stamp.decode(offset.metadata()) != null);
  }

  void checkNothingOrphaned() {
    List<TopicPartition> doubtful =
        leaderless.stream().filter(partition -> !known.knows(partition.topic())).toList();
    if (!doubtful.isEmpty()) {
      changelogEnds.putAll(cluster.endOffsets(doubtful));
      control.refresh();
    }
    // Once more, for a changelog that a peer has only just created.
    topics.putAll(known.find(cluster));
    boolean stateful = plan.stages().stream().anyMatch(Stage::stateful);
    if (changelogEnds.entrySet().stream()
            .anyMatch(end -> end.getValue() > 0 && !known.knows(end.getKey().topic()))
        || (stateful && committedBefore && !known.knowsAny())) {
      throw new SemelException(
          ("The pipeline %s has offsets or a changelog from before, but the topic %s, which says"
                  + " how to read its state, was deleted. To start over, run it under a new name, or delete its consumer group and the topics whose names start with %s--.")
              .formatted(plan.pipeline(), plan.controlTopic(), plan.pipeline()));
    }
  }

  /** Creates a stage's changelog if it is missing, and checks it. */
  Changelog changelog(Stage stage, int tasks, int maxRecordBytes) {
    String topic = known.changelogOf(stage);
    Map<String, String> config = ensureInternal(topic, tasks);
    checkNotTruncated(topic);
    String tombstones = config.get("delete.retention.ms");
    return new Changelog(
        topic,
        info(topic).id(),
        OutputTopics.rulesOf(topic, config, maxRecordBytes),
        tombstones == null ? DEFAULT_TOMBSTONE_MILLIS : Long.parseLong(tombstones));
  }

  /** Returns the topic's settings. */
  private Map<String, String> ensureInternal(String topic, int partitions) {
    if (!topics.containsKey(topic)) {
      topics.put(topic, TopicKind.COMPACTED.create(cluster, topic, partitions));
    }
    Map<String, String> config = cluster.config(topic);
    String policy = config.get("cleanup.policy");
    if (policy == null) {
      throw new SemelException(
          ("The settings of the topic %s cannot be read, so it is not known whether it keeps state"
                  + " and for how long it keeps deletions. The client's user needs the access right"
                  + " DescribeConfigs on it.")
              .formatted(topic));
    }
    if (!policy.equals("compact")) {
      throw new SemelException(
          "The topic %s has cleanup.policy=%s, which would lose state. Set it to compact."
              .formatted(topic, policy));
    }
    int replicas = info(topic).replicas();
    // A cluster of one broker is plainly for development, and a warning would be noise.
    if (replicas > 2
        ? "1".equals(config.get("min.insync.replicas"))
        : replicas == 2 || cluster.brokers() > 1) {
      LOG.warn(
          "The topic {} can lose committed records with one broker. Give it 3 replicas and"
              + " min.insync.replicas=2.",
          topic);
    }
    return config;
  }

  private void checkNotTruncated(String topic) {
    for (TopicPartition partition : partitionsOf(List.of(topic))) {
      if (control.flagged(truncatedFlag(info(topic).id(), partition))) {
        throw new SemelException(
            "The changelog %s, partition %d, was found truncated, so it lacks committed state. %s"
                .formatted(topic, partition.partition(), known.startOver()));
      }
    }
  }

  static String truncatedFlag(Uuid topicId, TopicPartition changelog) {
    return TRUNCATED + topicId + "/" + changelog.partition();
  }

  private TopicInfo info(String topic) {
    return Objects.requireNonNull(topics.get(topic), topic);
  }

  private List<TopicPartition> partitionsOf(Collection<String> names) {
    return TopicInfo.partitionsOf(names, topics);
  }
}
