package dev.semel.internal.kafka;

import dev.semel.SemelException;
import dev.semel.internal.kafka.Cluster.TopicInfo;
import dev.semel.internal.model.FailureKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.FinalizedVersionRange;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.MemberToRemove;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;

/** A {@link Cluster} on Kafka's admin client. */
final class AdminCluster implements Administration {
  /** Brokers learn of a new topic one by one, within moments of the controller. */
  private static final Duration PROPAGATION_TIMEOUT = Duration.ofSeconds(10);

  private static final Duration PROPAGATION_POLL = Duration.ofMillis(20);

  private static final int PROMPT_MILLIS = 1_000;

  private final Admin admin;
  private final String group;
  private final Optional<Short> replication;

  AdminCluster(Admin admin, String group, @Nullable Short replication) {
    this.admin = admin;
    this.group = group;
    this.replication = Optional.ofNullable(replication);
  }

  /** Throws a message that names {@code servers} unless a broker answers in time. */
  void checkReachable(String servers, Duration timeout) {
    try {
      var options = new DescribeClusterOptions().timeoutMs((int) timeout.toMillis());
      await("connect to " + servers, admin.describeCluster(options).clusterId());
    } catch (KafkaFault e) {
      throw e.worthRetrying()
          ? new SemelException(
              ("No Kafka broker answered at %s within %d ms. Check that one is running there, and"
                      + " that security.protocol matches its listener.")
                  .formatted(servers, timeout.toMillis()),
              e)
          : e;
    }
  }

  @Override
  public Map<String, TopicInfo> describe(Collection<String> topics) {
    Map<String, TopicInfo> found = new HashMap<>();
    admin
        .describeTopics(topics)
        .topicNameValues()
        .forEach(
            (name, future) ->
                awaitUnless(
                        "describe topic " + name, future, UnknownTopicOrPartitionException.class)
                    .ifPresent(topic -> found.put(name, info(topic))));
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

  @Override
  public TopicInfo create(String topic, int partitions, Map<String, String> config) {
    NewTopic wanted = new NewTopic(topic, Optional.of(partitions), replication).configs(config);
    var unused =
        awaitUnless(
            "create topic " + topic,
            admin.createTopics(List.of(wanted)).all(),
            TopicExistsException.class);
    return oncePropagated(topic, () -> Optional.ofNullable(describe(List.of(topic)).get(topic)));
  }

  @Override
  public Map<String, String> config(String topic) {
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

  private static <T> T oncePropagated(String topic, Supplier<Optional<T>> lookup) {
    long deadline = System.nanoTime() + PROPAGATION_TIMEOUT.toNanos();
    do {
      Optional<T> found = lookup.get();
      if (found.isPresent()) {
        return found.get();
      }
      LockSupport.parkNanos(PROPAGATION_POLL.toNanos());
    } while (System.nanoTime() - deadline < 0);
    throw new KafkaFault(
        FailureKind.TRANSIENT,
        "The brokers have not all heard of the change to topic " + topic + ".",
        null);
  }

  @Override
  public Map<TopicPartition, Long> startOffsets(Collection<TopicPartition> partitions) {
    return offsets(partitions, OffsetSpec.earliest());
  }

  @Override
  public Map<TopicPartition, Long> endOffsets(Collection<TopicPartition> partitions) {
    return offsets(partitions, OffsetSpec.latest()); // Admin's default is read_uncommitted.
  }

  @Override
  public Map<TopicPartition, Long> stableEndOffsets(Collection<TopicPartition> partitions) {
    var options = new ListOffsetsOptions(IsolationLevel.READ_COMMITTED).timeoutMs(PROMPT_MILLIS);
    var answers = admin.listOffsets(request(partitions, OffsetSpec.latest()), options);
    Map<TopicPartition, Long> ends = new HashMap<>();
    for (TopicPartition partition : partitions) {
      awaitUnless("list offsets", answers.partitionResult(partition), RetriableException.class)
          .ifPresent(end -> ends.put(partition, end.offset()));
    }
    return ends;
  }

  private static Map<TopicPartition, OffsetSpec> request(
      Collection<TopicPartition> partitions, OffsetSpec spec) {
    Map<TopicPartition, OffsetSpec> request = new HashMap<>();
    partitions.forEach(partition -> request.put(partition, spec));
    return request;
  }

  @Override
  public Map<TopicPartition, Long> offsetsAt(Collection<TopicPartition> partitions, long millis) {
    return offsets(partitions, OffsetSpec.forTimestamp(millis));
  }

  private Map<TopicPartition, Long> offsets(
      Collection<TopicPartition> partitions, OffsetSpec spec) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    if (!partitions.isEmpty()) {
      await("list offsets", admin.listOffsets(request(partitions, spec)).all())
          .forEach((partition, found) -> offsets.put(partition, found.offset()));
    }
    return offsets;
  }

  @Override
  public Map<TopicPartition, Optional<OffsetAndMetadata>> stableOffsets(
      Collection<TopicPartition> partitions) {
    return groupOffsets(partitions, true);
  }

  @Override
  public Map<TopicPartition, OffsetAndMetadata> lastOffsets(Collection<TopicPartition> partitions) {
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    groupOffsets(partitions, false)
        .forEach((partition, offset) -> offset.ifPresent(found -> offsets.put(partition, found)));
    return offsets;
  }

  @Override
  public Map<TopicPartition, OffsetAndMetadata> allOffsets() {
    Map<TopicPartition, OffsetAndMetadata> offsets =
        new HashMap<>(
            await(
                "read the offsets of group " + group,
                admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata()));
    offsets.values().removeIf(Objects::isNull);
    return offsets;
  }

  private Map<TopicPartition, Optional<OffsetAndMetadata>> groupOffsets(
      Collection<TopicPartition> partitions, boolean stable) {
    var listing =
        admin.listConsumerGroupOffsets(
            Map.of(group, new ListConsumerGroupOffsetsSpec().topicPartitions(partitions)),
            new ListConsumerGroupOffsetsOptions().requireStable(stable));
    Map<TopicPartition, Optional<OffsetAndMetadata>> offsets = new HashMap<>();
    await("read the offsets of group " + group, listing.partitionsToOffsetAndMetadata(group))
        .forEach((partition, offset) -> offsets.put(partition, Optional.ofNullable(offset)));
    return offsets;
  }

  @Override
  public void deleteRecords(Map<TopicPartition, Long> before) {
    Map<TopicPartition, RecordsToDelete> request = new HashMap<>();
    before.forEach(
        (partition, offset) -> request.put(partition, RecordsToDelete.beforeOffset(offset)));
    await("delete consumed records", admin.deleteRecords(request).all());
  }

  @Override
  public Set<String> openTransactions(String idPrefix) {
    var open = new ListTransactionsOptions().filterStates(List.of(TransactionState.ONGOING));
    return await("list transactions", admin.listTransactions(open).all()).stream()
        .map(TransactionListing::transactionalId)
        .filter(id -> id.startsWith(idPrefix))
        .collect(Collectors.toSet());
  }

  @Override
  public void fence(Collection<String> transactionalIds) {
    await("fence " + transactionalIds, admin.fenceProducers(transactionalIds).all());
  }

  /**
   * Removes a static member. Under the consumer protocol a restart must, or it would wait out its
   * dead predecessor's session.
   */
  void evict(String groupInstanceId) {
    if (members().containsValue(groupInstanceId)) {
      var options =
          new RemoveMembersFromConsumerGroupOptions(List.of(new MemberToRemove(groupInstanceId)));
      var unused =
          awaitUnless(
              "remove the member " + groupInstanceId,
              admin.removeMembersFromConsumerGroup(group, options).all(),
              UnknownMemberIdException.class);
    }
  }

  @Override
  public Map<String, String> members() {
    return describeMembers().stream()
        .collect(
            Collectors.toMap(
                MemberDescription::consumerId, member -> member.groupInstanceId().orElse("")));
  }

  @Override
  public Administration ofGroup(String other) {
    return new AdminCluster(admin, other, replication.orElse(null));
  }

  @Override
  public int membersOfAnyKind() {
    int consumers = describeMembers().size();
    try {
      var description =
          Objects.requireNonNull(
              admin.describeStreamsGroups(List.of(group)).describedGroups().get(group));
      return consumers
          + awaitUnless("describe group " + group, description, GroupIdNotFoundException.class)
              .map(found -> found.members().size())
              .orElse(0);
    } catch (KafkaFault e) {
      if (KafkaFault.causedBy(e, UnsupportedVersionException.class)) {
        return consumers;
      }
      throw e;
    }
  }

  @Override
  public Set<String> topics() {
    return await("list topics", admin.listTopics().names());
  }

  @Override
  public Map<Owner, Set<TopicPartition>> assignments() {
    Map<Owner, Set<TopicPartition>> assignments = new HashMap<>();
    describeMembers()
        .forEach(
            member ->
                assignments.put(
                    new Owner(
                        member.groupInstanceId().orElse(member.consumerId()),
                        member.host().replaceFirst("^/", "")),
                    member.assignment().topicPartitions()));
    return assignments;
  }

  @Override
  public List<OpenTransaction> oldestTransactions(Collection<TopicPartition> partitions) {
    List<OpenTransaction> found = new ArrayList<>();
    if (partitions.isEmpty()) {
      return found;
    }
    await("describe producers", admin.describeProducers(partitions).all())
        .forEach(
            (partition, state) ->
                state.activeProducers().stream()
                    .filter(producer -> producer.currentTransactionStartOffset().isPresent())
                    .min(
                        Comparator.comparingLong(
                            producer -> producer.currentTransactionStartOffset().getAsLong()))
                    .ifPresent(
                        oldest ->
                            found.add(
                                new OpenTransaction(
                                    partition,
                                    oldest.currentTransactionStartOffset().getAsLong(),
                                    oldest.producerId(),
                                    transactionalIdOf(oldest.producerId()),
                                    oldest.lastTimestamp()))));
    return found;
  }

  /** It is empty if the coordinator has forgotten the producer, or this client may not know. */
  private String transactionalIdOf(long producerId) {
    return await(
            "list transactions",
            admin
                .listTransactions(
                    new ListTransactionsOptions().filterProducerIds(List.of(producerId)))
                .all())
        .stream()
        .map(TransactionListing::transactionalId)
        .findFirst()
        .orElse("");
  }

  @Override
  public void setOffsets(Map<TopicPartition, OffsetAndMetadata> offsets) {
    await(
        "set the offsets of group " + group, admin.alterConsumerGroupOffsets(group, offsets).all());
  }

  @Override
  public void deleteOffsets(Set<TopicPartition> partitions) {
    if (!partitions.isEmpty()) {
      var unused =
          awaitUnless(
              "delete offsets of group " + group,
              admin.deleteConsumerGroupOffsets(group, partitions).all(),
              UnknownTopicOrPartitionException.class);
    }
  }

  @Override
  public void delete(Collection<String> topics) {
    for (String topic : topics) {
      var unused =
          awaitUnless(
              "delete topic " + topic,
              admin.deleteTopics(List.of(topic)).all(),
              UnknownTopicOrPartitionException.class);
      oncePropagated(
          topic, () -> Optional.of(topic).filter(gone -> describe(List.of(gone)).isEmpty()));
    }
  }

  private Collection<MemberDescription> describeMembers() {
    Future<ConsumerGroupDescription> description =
        Objects.requireNonNull(
            admin.describeConsumerGroups(List.of(group)).describedGroups().get(group));
    return awaitUnless("describe group " + group, description, GroupIdNotFoundException.class)
        .map(ConsumerGroupDescription::members)
        .orElse(List.of());
  }

  @Override
  public int transactionVersion() {
    FinalizedVersionRange range =
        await("describe its features", admin.describeFeatures().featureMetadata())
            .finalizedFeatures()
            .get("transaction.version");
    return range == null ? 0 : range.maxVersionLevel();
  }

  /** Returns nothing if the call fails with {@code expected}. */
  private static <T> Optional<T> awaitUnless(String action, Future<T> future, Class<?> expected) {
    try {
      return Optional.ofNullable(await(action, future));
    } catch (KafkaFault e) {
      if (KafkaFault.causedBy(e, expected)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private static <T> T await(String action, Future<T> future) {
    try {
      return future.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw KafkaFault.of(action, e);
    } catch (ExecutionException e) {
      throw KafkaFault.of(action, e);
    }
  }

  void close(Duration timeout) {
    admin.close(timeout);
  }
}
