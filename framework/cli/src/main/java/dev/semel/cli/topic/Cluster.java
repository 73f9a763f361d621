package dev.semel.cli.topic;

import static dev.semel.internal.kafka.Cluster.USUAL_LAG;

import dev.semel.SemelException;
import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.kafka.OffsetErrors;
import dev.semel.internal.kafka.Replication;
import dev.semel.internal.plan.Names;
import dev.semel.internal.settings.Client;
import dev.semel.internal.settings.Settings;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Questions about one topic, each answered or failed within the connect timeout. */
final class Cluster implements AutoCloseable {
  private static final long RETRY_MILLIS = 20;

  private final Settings settings;
  private final String topic;
  private final Admin admin;
  private final String address;

  Cluster(Settings settings, String topic) {
    this.settings = settings;
    this.topic = Names.checkTopic(topic);
    Map<String, Object> config = settings.givenFor(Client.ADMIN);
    this.address = String.valueOf(config.get("bootstrap.servers"));
    int timeoutMillis = (int) settings.connectTimeout().toMillis();
    config.put("default.api.timeout.ms", timeoutMillis);
    config.put("request.timeout.ms", timeoutMillis);
    try {
      this.admin = Admin.create(config);
    } catch (KafkaException e) {
      throw explained("set up a client for " + address, e);
    }
  }

  /** Returns the topic's partitions, or none if it does not exist. */
  List<TopicPartition> partitions() {
    try {
      var descriptions = await(admin.describeTopics(List.of(topic)).allTopicNames());
      return Objects.requireNonNull(descriptions.get(topic)).partitions().stream()
          .map(partition -> new TopicPartition(topic, partition.partition()))
          .toList();
    } catch (UnknownTopicOrPartitionException e) {
      return List.of();
    } catch (AuthenticationException | AuthorizationException e) {
      throw explained("describe topic " + topic, e);
    }
  }

  /** Creates the topic, unless someone else just has, and returns its partitions. */
  List<TopicPartition> create(int count) {
    NewTopic wanted =
        Replication.newTopic(admin, topic, count, Map.of(), settings.replicationFactor());
    try {
      await(admin.createTopics(List.of(wanted)).all());
    } catch (TopicExistsException e) {
      // Theirs will do: the caller checks what it gets.
    }
    // The controller answers before every broker has heard of the topic.
    List<TopicPartition> partitions = partitionsWithin(settings.connectTimeout());
    if (partitions.isEmpty()) {
      throw new SemelException("The topic " + topic + " was created, but has not appeared.");
    }
    return partitions;
  }

  /** Returns the partitions of a topic that should exist, or none once its absence has lasted. */
  List<TopicPartition> expectedPartitions() {
    return partitionsWithin(USUAL_LAG);
  }

  private List<TopicPartition> partitionsWithin(Duration patience) {
    long deadlineNanos = System.nanoTime() + patience.toNanos();
    List<TopicPartition> partitions = partitions();
    while (partitions.isEmpty() && System.nanoTime() - deadlineNanos < 0) {
      pause();
      partitions = partitions();
    }
    return partitions;
  }

  /** Returns the topic's settings, or null if they are withheld. A write may still succeed. */
  @Nullable Config config() {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    try {
      return await(admin.describeConfigs(List.of(resource)).all()).get(resource);
    } catch (AuthorizationException | UnknownTopicOrPartitionException e) {
      return null;
    }
  }

  /** Returns the offset after the last that a reader at this level may see, by partition. */
  private Map<TopicPartition, Long> ends(List<TopicPartition> partitions, IsolationLevel level) {
    Map<TopicPartition, OffsetSpec> request = new HashMap<>();
    partitions.forEach(partition -> request.put(partition, OffsetSpec.latest()));
    Map<TopicPartition, Long> ends = new HashMap<>();
    var answers = admin.listOffsets(request, new ListOffsetsOptions(level));
    try {
      await(answers.all()).forEach((partition, end) -> ends.put(partition, end.offset()));
    } catch (SemelException timedOut) {
      List<TopicPartition> silent =
          partitions.stream()
              .filter(partition -> answers.partitionResult(partition).isCompletedExceptionally())
              .toList();
      // If no broker can be reached at all, asking for the partitions says so.
      throw partitions().isEmpty()
          ? timedOut
          : new SemelException(OffsetErrors.noLeader(silent), timedOut);
    }
    return ends;
  }

  /**
   * Waits until no transaction is open below the present end of the topic. A commit returns before
   * its markers are written, so readers see its records a moment later.
   *
   * @return the committed ends, and whether an open transaction still holds one back
   */
  Ends settledEnds(List<TopicPartition> partitions, Duration patience) {
    long deadlineNanos = System.nanoTime() + patience.toNanos();
    Map<TopicPartition, Long> written = ends(partitions, IsolationLevel.READ_UNCOMMITTED);
    while (true) {
      Map<TopicPartition, Long> committed = ends(partitions, IsolationLevel.READ_COMMITTED);
      boolean heldBack =
          partitions.stream()
              .anyMatch(p -> committed.getOrDefault(p, 0L) < written.getOrDefault(p, 0L));
      if (!heldBack || System.nanoTime() - deadlineNanos > 0) {
        return new Ends(committed, heldBack);
      }
      pause();
    }
  }

  /** Waits until the markers of a transaction that has committed are written. */
  void awaitMarkers(String transactionalId) {
    long deadlineNanos = System.nanoTime() + settings.connectTimeout().toNanos();
    while (System.nanoTime() - deadlineNanos < 0
        && await(admin.describeTransactions(List.of(transactionalId)).description(transactionalId))
                .state()
            == TransactionState.PREPARE_COMMIT) {
      pause();
    }
  }

  record Ends(Map<TopicPartition, Long> endsExclusive, boolean heldBack) {}

  private <T> T await(KafkaFuture<T> future) {
    try {
      return future.get();
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof TimeoutException) {
        throw new SemelException(
            """
            Cannot reach a broker at %s within %d ms. Check that it is running, and that \
            --bootstrap-server and the security settings are right."""
                .formatted(address, settings.connectTimeout().toMillis()),
            e);
      }
      throw e.getCause() instanceof KafkaException known ? known : new KafkaException(e.getCause());
    }
  }

  private static SemelException explained(String action, KafkaException e) {
    KafkaFault fault = KafkaFault.of(action, e);
    return new SemelException(String.valueOf(fault.getMessage()), fault);
  }

  private static void pause() {
    try {
      Thread.sleep(RETRY_MILLIS);
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }
}
