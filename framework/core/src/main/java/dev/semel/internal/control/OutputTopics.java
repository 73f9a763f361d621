package dev.semel.internal.control;

import dev.semel.SemelException;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.kafka.Cluster.TopicInfo;
import dev.semel.internal.model.TopicRules;
import dev.semel.internal.plan.Plan;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.kafka.common.Uuid;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The topics that a pipeline writes: creates each if need be, and knows its rules. Thread-safe. */
public final class OutputTopics {
  private static final Logger LOG = LoggerFactory.getLogger(OutputTopics.class);

  /** Kafka's default, which is assumed for a topic whose settings may not be read. */
  private static final String DEFAULT_RETENTION = String.valueOf(Duration.ofDays(7).toMillis());

  private static final int MAX_REREAD_AT_ONCE = 16;

  private final Plan plan;
  private final Cluster cluster;
  private final int maxRecordBytes;
  private final Map<String, TopicRules> rules = new ConcurrentHashMap<>();
  private final Map<String, Uuid> ids = new ConcurrentHashMap<>();
  private final Queue<String> awaited = new ConcurrentLinkedQueue<>();
  private final Queue<String> toReread = new ArrayDeque<>();

  OutputTopics(Plan plan, Cluster cluster, int maxRecordBytes) {
    this.plan = plan;
    this.cluster = cluster;
    this.maxRecordBytes = maxRecordBytes;
  }

  /**
   * Returns a topic's rules. The first call asks the cluster, and creates a missing topic.
   *
   * @throws SemelException if the topic cannot be used, which is the fault of whatever named it
   */
  public TopicRules prepare(String topic, int partitions) {
    TopicRules known = rules.get(topic);
    if (known != null) {
      return known;
    }
    plan.checkNotInternal(topic);
    awaited.add(topic);
    try {
      return findOrCreate(topic, partitions);
    } finally {
      awaited.remove(topic);
    }
  }

  private TopicRules findOrCreate(String topic, int partitions) {
    TopicInfo info = cluster.describe(List.of(topic)).get(topic);
    if (info == null) {
      TopicKind kind =
          keepsDeadLetters(topic)
              ? TopicKind.SET_ASIDE
              : plan.lineage().writes(topic) ? TopicKind.TABLE : TopicKind.OUTPUT;
      info = kind.create(cluster, topic, partitions);
      LOG.info("Created the topic {} with {} partitions.", topic, partitions);
    }
    TopicRules found = checkedRules(topic);
    ids.putIfAbsent(topic, info.id());
    rules.put(topic, found);
    return found;
  }

  /** Goes on with the topic that has taken an output's name. */
  void replace(String topic, TopicInfo successor) {
    rules.put(topic, checkedRules(topic));
    if (!successor.id().equals(ids.put(topic, successor.id()))) {
      LOG.warn(
          "The output topic {} was deleted and created again, and the pipeline goes on with the new"
              + " one. If a broker created it unasked, check its partitions, replicas and retention.",
          topic);
    }
  }

  private TopicRules checkedRules(String topic) {
    TopicRules found = rulesOf(topic, cluster.config(topic), maxRecordBytes);
    if (found.compacted() && keepsDeadLetters(topic)) {
      throw new SemelException(
          "The topic %s has cleanup.policy=compact, so each of its records would replace the earlier ones of its key. Set it to delete."
              .formatted(topic));
    }
    return found;
  }

  /** Returns a topic about which some thread is waiting for the cluster. */
  public Optional<String> awaited() {
    return Optional.ofNullable(awaited.peek());
  }

  private boolean keepsDeadLetters(String topic) {
    return topic.equals(plan.deadLetterTopic()) || topic.equals(plan.lateTopic());
  }

  /** Reads the settings of the next few topics again, since they can be changed at any time. */
  public synchronized void rereadSome() {
    if (toReread.isEmpty()) {
      toReread.addAll(rules.keySet());
    }
    for (int i = 0; i < MAX_REREAD_AT_ONCE && !toReread.isEmpty(); i++) {
      String topic = toReread.remove();
      rules.put(topic, rulesOf(topic, cluster.config(topic), maxRecordBytes));
    }
  }

  /** Returns the topics that are in use, each with the id that it was last found to have. */
  Map<String, Uuid> ids() {
    return Map.copyOf(ids);
  }

  /** A limit that this client may not read counts as none; the broker then has its say. */
  public static TopicRules rulesOf(String topic, Map<String, String> config, int maxRecordBytes) {
    boolean ownTime = "LogAppendTime".equals(config.get("message.timestamp.type"));
    return new TopicRules(
        topic,
        (int) Math.min(maxRecordBytes, limit(config, "max.message.bytes")),
        maxRecordBytes,
        config.getOrDefault("compression.type", TopicRules.AS_PRODUCED),
        ownTime ? Long.MAX_VALUE : limit(config, "message.timestamp.after.max.ms"),
        ownTime ? Long.MAX_VALUE : limit(config, "message.timestamp.before.max.ms"),
        config.getOrDefault("cleanup.policy", "").contains("compact"),
        ownTime ? Long.MAX_VALUE : retention(config));
  }

  private static long retention(Map<String, String> config) {
    long millis = Long.parseLong(config.getOrDefault("retention.ms", DEFAULT_RETENTION));
    return millis >= 0 && config.getOrDefault("cleanup.policy", "delete").contains("delete")
        ? millis
        : Long.MAX_VALUE;
  }

  private static long limit(Map<String, String> config, String name) {
    String value = config.get(name);
    return value == null ? Long.MAX_VALUE : Long.parseLong(value);
  }
}
