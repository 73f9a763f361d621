package dev.semel.internal.kafka;

import static dev.semel.internal.kafka.Answers.awaitUnless;

import dev.semel.internal.kafka.Cluster.TopicInfo;
import dev.semel.internal.model.FailureKind;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicIdException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * Creates and deletes topics, and reads their settings. Brokers learn of a change one by one, after
 * the controller has answered, so each call waits for that. Thread-safe.
 */
final class TopicAdmin {
  private static final Duration PAUSE = Duration.ofMillis(20);

  private final Admin admin;
  private final TopicLookup lookup;
  private final @Nullable Short replication;

  TopicAdmin(Admin admin, TopicLookup lookup, @Nullable Short replication) {
    this.admin = admin;
    this.lookup = lookup;
    this.replication = replication;
  }

  TopicInfo create(String topic, int partitions, Map<String, String> config) {
    return create(Replication.newTopic(admin, topic, partitions, config, replication));
  }

  TopicInfo create(NewTopic wanted) {
    String topic = wanted.name();
    try {
      var unused =
          awaitUnless(
              "create topic " + topic,
              admin.createTopics(List.of(wanted)).all(),
              TopicExistsException.class);
    } catch (KafkaFault e) {
      // Without the right to create it, a client is not told that the topic exists.
      if (!KafkaFault.causedBy(e, AuthorizationException.class)
          || lookup.expect(Map.of(topic, 1), Cluster.USUAL_LAG).isEmpty()) {
        throw e;
      }
    }
    TopicInfo created = lookup.expect(Map.of(topic, 1), Cluster.LONGEST_LAG).get(topic);
    if (created == null) {
      throw notHeardOf(topic);
    }
    return created;
  }

  void grow(String topic, int partitions) {
    var unused =
        awaitUnless(
            "add partitions to topic " + topic,
            admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions))).all(),
            InvalidPartitionsException.class);
  }

  Map<String, String> config(String topic) {
    try {
      return settingsOf(topic, entry -> true);
    } catch (KafkaFault e) {
      if (KafkaFault.causedBy(e, AuthorizationException.class)) {
        return Map.of();
      }
      throw e;
    }
  }

  /** The throttles of a reassignment name partitions, and are left out. */
  TopicSetup setupOf(String topic) {
    Map<String, String> own =
        settingsOf(
            topic,
            entry ->
                entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG
                    && !entry.name().endsWith(".throttled.replicas"));
    TopicInfo info =
        oncePropagated(
            topic, () -> Optional.ofNullable(lookup.describe(List.of(topic)).get(topic)));
    return new TopicSetup(info.replicas(), own);
  }

  private Map<String, String> settingsOf(String topic, Predicate<ConfigEntry> wanted) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    return oncePropagated(
            topic,
            () ->
                awaitUnless(
                    "read the settings of topic " + topic,
                    Objects.requireNonNull(
                        admin.describeConfigs(List.of(resource)).values().get(resource)),
                    UnknownTopicOrPartitionException.class))
        .entries()
        .stream()
        .filter(entry -> entry.value() != null && wanted.test(entry))
        .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value));
  }

  void delete(String topic, Uuid id) {
    var unused =
        awaitUnless(
            "delete topic " + topic,
            admin.deleteTopics(TopicCollection.ofTopicIds(List.of(id))).all(),
            UnknownTopicIdException.class);
    oncePropagated(
        topic,
        () ->
            Optional.of(topic)
                .filter(
                    gone ->
                        lookup.oneBrokersView(List.of(gone)).values().stream()
                            .noneMatch(info -> info.id().equals(id))));
    lookup.noteDeleted(topic);
  }

  void delete(String topic) {
    var unused =
        awaitUnless(
            "delete topic " + topic,
            admin.deleteTopics(List.of(topic)).all(),
            UnknownTopicOrPartitionException.class);
    oncePropagated(
        topic,
        () -> Optional.of(topic).filter(gone -> lookup.oneBrokersView(List.of(gone)).isEmpty()));
    lookup.noteDeleted(topic);
  }

  private static <T> T oncePropagated(String topic, Supplier<Optional<T>> question) {
    long deadlineNanos = System.nanoTime() + Cluster.LONGEST_LAG.toNanos();
    do {
      Optional<T> found = question.get();
      if (found.isPresent()) {
        return found.get();
      }
      Answers.pause("describe topic " + topic, PAUSE);
    } while (System.nanoTime() - deadlineNanos < 0);
    throw notHeardOf(topic);
  }

  private static KafkaFault notHeardOf(String topic) {
    return new KafkaFault(
        FailureKind.TRANSIENT,
        "The brokers have not all heard of the change to topic " + topic + ".",
        null);
  }
}
