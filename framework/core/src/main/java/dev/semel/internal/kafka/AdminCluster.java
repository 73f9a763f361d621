package dev.semel.internal.kafka;

import static dev.semel.internal.kafka.Answers.await;
import static dev.semel.internal.kafka.Answers.awaitUnless;

import dev.semel.SemelException;
import dev.semel.internal.kafka.Cluster.TopicInfo;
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
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.FinalizedVersionRange;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.MemberToRemove;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;

/** A {@link Cluster} on Kafka's admin client. */
final class AdminCluster implements Administration {
  private final Admin admin;
  private final String group;
  private final TopicLookup lookup;
  private final TopicAdmin topics;
  private final LogOffsets logs;

  AdminCluster(Admin admin, String group, @Nullable Short replication) {
    this.admin = admin;
    this.group = group;
    this.lookup = new TopicLookup(admin);
    this.topics = new TopicAdmin(admin, lookup, replication);
    this.logs = new LogOffsets(admin, lookup);
  }

  private AdminCluster(AdminCluster same, String group) {
    this.admin = same.admin;
    this.group = group;
    this.lookup = same.lookup;
    this.topics = same.topics;
    this.logs = same.logs;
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
  public Map<String, TopicInfo> describe(Collection<String> names) {
    return lookup.describe(names);
  }

  @Override
  public Map<String, TopicInfo> expect(Map<String, Integer> leastPartitions, Duration patience) {
    return lookup.expect(leastPartitions, patience);
  }

  @Override
  public void recall(String topic, Uuid id) {
    lookup.recall(topic, id);
  }

  @Override
  public TopicInfo create(String topic, int partitions, Map<String, String> config) {
    return topics.create(topic, partitions, config);
  }

  @Override
  public TopicSetup setupOf(String topic) {
    return topics.setupOf(topic);
  }

  @Override
  public TopicInfo create(String topic, int partitions, TopicSetup setup) {
    return topics.create(
        new NewTopic(topic, partitions, (short) setup.replicas()).configs(setup.settings()));
  }

  @Override
  public void grow(String topic, int partitions) {
    topics.grow(topic, partitions);
  }

  @Override
  public void delete(String topic, Uuid id) {
    topics.delete(topic, id);
  }

  @Override
  public List<String> obstaclesToCreating(Collection<String> names) {
    return new Rights(admin, group).againstCreating(names);
  }

  @Override
  public List<String> obstaclesToGrowing(Collection<String> names) {
    return new Rights(admin, group).againstGrowing(names);
  }

  @Override
  public Map<String, String> config(String topic) {
    return topics.config(topic);
  }

  @Override
  public int brokers() {
    return Replication.brokers(admin);
  }

  @Override
  public Map<TopicPartition, Long> startOffsets(Collection<TopicPartition> partitions) {
    return logs.ofAll(partitions, OffsetSpec.earliest());
  }

  @Override
  public Map<TopicPartition, Long> endOffsets(Collection<TopicPartition> partitions) {
    return logs.ofAll(partitions, OffsetSpec.latest()); // Admin's default is read_uncommitted.
  }

  @Override
  public Map<TopicPartition, Long> knownStartOffsets(Collection<TopicPartition> partitions) {
    return logs.ofLed(partitions, OffsetSpec.earliest());
  }

  @Override
  public Map<TopicPartition, Long> knownEndOffsets(Collection<TopicPartition> partitions) {
    return logs.ofLed(partitions, OffsetSpec.latest());
  }

  @Override
  public Map<TopicPartition, Long> stableEndOffsets(Collection<TopicPartition> partitions) {
    return logs.stableEnds(partitions);
  }

  @Override
  public Map<TopicPartition, Long> offsetsAt(Collection<TopicPartition> partitions, long millis) {
    return logs.ofAll(partitions, OffsetSpec.forTimestamp(millis));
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
  public Set<TopicPartition> deleteRecords(Map<TopicPartition, Long> before) {
    Map<TopicPartition, RecordsToDelete> request = new HashMap<>();
    before.forEach(
        (partition, offset) -> request.put(partition, RecordsToDelete.beforeOffset(offset)));
    request.keySet().retainAll(Set.copyOf(lookup.withLeader(before.keySet())));
    await("delete consumed records", admin.deleteRecords(request).all());
    return request.keySet();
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
    return new AdminCluster(this, other);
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
  public Set<String> spareMembers() {
    // A member that has just joined has no target either, until the coordinator has planned anew.
    return describeGroup()
        .filter(described -> described.groupEpoch().equals(described.targetAssignmentEpoch()))
        .stream()
        .flatMap(described -> described.members().stream())
        .filter(
            member ->
                member
                    .targetAssignment()
                    .map(target -> target.topicPartitions().isEmpty())
                    .orElse(true))
        .flatMap(member -> member.groupInstanceId().stream())
        .collect(Collectors.toSet());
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
  public List<String> obstaclesToDeleting(Collection<String> names) {
    return new Rights(admin, group).againstDeleting(names);
  }

  @Override
  public List<String> obstaclesToMovingOffsets(Collection<String> names, boolean deleting) {
    return new Rights(admin, group).againstMovingOffsets(names, deleting);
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
  public void delete(Collection<String> names) {
    names.forEach(topics::delete);
  }

  private Collection<MemberDescription> describeMembers() {
    return describeGroup().map(ConsumerGroupDescription::members).orElse(List.of());
  }

  private Optional<ConsumerGroupDescription> describeGroup() {
    Future<ConsumerGroupDescription> description =
        Objects.requireNonNull(
            admin.describeConsumerGroups(List.of(group)).describedGroups().get(group));
    return awaitUnless("describe group " + group, description, GroupIdNotFoundException.class);
  }

  @Override
  public int transactionVersion() {
    FinalizedVersionRange range =
        await("describe its features", admin.describeFeatures().featureMetadata())
            .finalizedFeatures()
            .get("transaction.version");
    return range == null ? 0 : range.maxVersionLevel();
  }

  void close(Duration timeout) {
    admin.close(timeout);
  }
}
