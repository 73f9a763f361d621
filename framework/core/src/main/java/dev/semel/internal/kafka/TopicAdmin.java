package dev.semel.internal.kafka;

import static dev.semel.internal.kafka.Answers.awaitUnless;

import dev.semel.internal.kafka.Cluster.TopicInfo;
import dev.semel.internal.model.FailureKind;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;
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
    NewTopic wanted = Replication.newTopic(admin, topic, partitions, config, replication);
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

  Map<String, String> config(String topic) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    Map<String, String> values = new HashMap<>();
    try {
      oncePropagated(
              topic,
              () ->
                  awaitUnless(
                      "read the settings of topic " + topic,
                      Objects.requireNonNull(
                          admin.describeConfigs(List.of(resource)).values().get(resource)),
                      UnknownTopicOrPartitionException.class))
          .entries()
          .stream()
          .filter(entry -> entry.value() != null)
          .forEach(entry -> values.put(entry.name(), entry.value()));
    } catch (KafkaFault e) {
      if (!KafkaFault.causedBy(e, AuthorizationException.class)) {
        throw e;
      }
    }
    return values;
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
