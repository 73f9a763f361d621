package dev.semel.internal.adopt;

import dev.semel.SemelException;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.kafka.Administration;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.TopicPartition;

/**
 * What a stopped Kafka Streams application has left in the cluster, at one moment.
 *
 * @param offsets those of its inputs
 * @param changelogs by the name of their store
 * @param changelogEnds tells, with the offsets, whether it has run since
 */
record StreamsApplication(
    String id,
    Map<TopicPartition, Long> offsets,
    Map<String, StoreLog> changelogs,
    Map<TopicPartition, Long> changelogEnds) {
  private static final String CHANGELOG = "-changelog";

  /**
   * What follows the id in a repartition topic, or in that of a named or unnamed foreign-key join.
   */
  private static final Pattern REPARTITION =
      Pattern.compile(
          "(.+?)-(repartition|subscription-(registration|response)-topic|SUBSCRIPTION-(REGISTRATION|RESPONSE)-\\d+-topic)");

  /** Kafka Streams adds this to a versioned store's history retention. */
  private static final long VERSIONED_LAG_MILLIS = Duration.ofDays(1).toMillis();

  /**
   * One store's changelog. {@code obstacle} names its kind if it is not a plain or timestamped
   * key-value store's.
   */
  record StoreLog(String topic, List<TopicPartition> partitions, Optional<String> obstacle) {}

  /**
   * Throws if the application is running or has work in flight. It takes no notice of topics that
   * are {@code skipped}, by what stands between its id and their suffix.
   */
  static StreamsApplication survey(String id, Set<String> skipped, Connection connection) {
    Administration group = connection.cluster().ofGroup(id);
    int members = group.membersOfAnyKind();
    if (members > 0) {
      throw new SemelException(
          "The application %s is running: its group has %d member%s. Stop it first. A stopped instance counts until its session has timed out."
              .formatted(id, members, members == 1 ? "" : "s"));
    }
    Map<TopicPartition, Long> offsets = stableOffsets(id, group);
    Map<String, StoreLog> changelogs = new TreeMap<>();
    List<String> own =
        group.topics().stream()
            .filter(
                topic ->
                    topic.startsWith(id + "-") && !topic.startsWith(connection.pipeline() + "--"))
            .toList();
    new TreeMap<>(group.describe(own))
        .forEach(
            (topic, info) -> {
              Matcher repartition = REPARTITION.matcher(topic.substring(id.length() + 1));
              if (repartition.matches()) {
                List<TopicPartition> partitions = info.partitionsOf(topic);
                // One that the group reads is this application's, whatever was skipped.
                if (!skipped.contains(repartition.group(1))
                    || partitions.stream().anyMatch(offsets::containsKey)) {
                  checkDrained(partitions, offsets, connection);
                }
                partitions.forEach(offsets::remove);
              }
              nameIn(topic, id, CHANGELOG)
                  .filter(store -> !skipped.contains(store))
                  .ifPresent(
                      store ->
                          changelogs.put(
                              store,
                              new StoreLog(
                                  topic,
                                  info.partitionsOf(topic),
                                  obstacle(topic, group.config(topic)))));
            });
    return new StreamsApplication(
        id,
        offsets,
        changelogs,
        group.endOffsets(
            changelogs.values().stream().flatMap(log -> log.partitions.stream()).toList()));
  }

  String changelogTopic(String store) {
    return id + "-" + store + CHANGELOG;
  }

  private static Optional<String> nameIn(String topic, String id, String suffix) {
    int from = id.length() + 1;
    int to = topic.length() - suffix.length();
    return topic.endsWith(suffix) && to > from
        ? Optional.of(topic.substring(from, to))
        : Optional.empty();
  }

  private static Map<TopicPartition, Long> stableOffsets(String id, Administration group) {
    Set<TopicPartition> partitions = group.allOffsets().keySet();
    if (partitions.isEmpty()) {
      throw new SemelException(
          "There is no application %s: a group of that name has no offsets. Give its application.id. Offsets expire once a group has been empty for offsets.retention.minutes."
              .formatted(id));
    }
    Map<TopicPartition, Long> offsets = new HashMap<>();
    group
        .stableOffsets(partitions)
        .forEach(
            (partition, offset) ->
                offset.ifPresent(found -> offsets.put(partition, found.offset())));
    if (!offsets.keySet().containsAll(partitions)) {
      throw new SemelException(
          "The application %s has left a transaction open. Wait until that has timed out."
              .formatted(id));
    }
    return offsets;
  }

  /** It has to read, since markers and aborted records take offsets too. */
  private static void checkDrained(
      List<TopicPartition> partitions, Map<TopicPartition, Long> offsets, Connection connection) {
    Map<TopicPartition, Long> unread = new HashMap<>(connection.cluster().startOffsets(partitions));
    unread.replaceAll(
        (partition, start) -> Math.max(start, offsets.getOrDefault(partition, start)));
    connection.read(
        unread,
        connection.cluster().endOffsets(partitions),
        connection.patience(),
        batch -> {
          if (batch.size() > 0) {
            throw new SemelException(
                "The repartition topic %s still holds records that the application has not processed, in partition %d. Stop its input, let it catch up, and then stop it."
                    .formatted(batch.partition().topic(), batch.partition().partition()));
          }
        });
  }

  private static Optional<String> obstacle(String topic, Map<String, String> config) {
    String policy = config.get("cleanup.policy");
    if (policy == null) {
      throw new SemelException(
          "The settings of the topic %s cannot be read, so its kind of store is not known. The client's user needs the access right DescribeConfigs on it."
              .formatted(topic));
    }
    if (!policy.equals("compact")) {
      return Optional.of("a window or session store");
    }
    return Long.parseLong(config.getOrDefault("min.compaction.lag.ms", "0")) >= VERSIONED_LAG_MILLIS
        ? Optional.of("a versioned store")
        : Optional.empty();
  }
}
