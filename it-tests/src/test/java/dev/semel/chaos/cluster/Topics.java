package dev.semel.chaos.cluster;

import dev.semel.harness.Wait;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.config.ConfigResource;

/** What an operator can do to topics. Each change has taken effect when its method returns. */
public final class Topics {
  private final Admin admin;

  Topics(Admin admin) {
    this.admin = admin;
  }

  public void create(String topic, int partitions, Map<String, String> settings) {
    Wait.get(
        admin
            .createTopics(List.of(new NewTopic(topic, partitions, (short) 3).configs(settings)))
            .all());
    awaitLeaders(topic, partitions);
  }

  public void recreate(String topic) {
    int partitions = partitions(topic).size();
    Wait.get(admin.deleteTopics(List.of(topic)).all());
    create(topic, partitions, Map.of("cleanup.policy", "compact"));
  }

  public void grow(String topic, int partitions) {
    Wait.get(admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions))).all());
    awaitLeaders(topic, partitions);
  }

  private void awaitLeaders(String topic, int partitions) {
    Wait.until("the leaders of " + topic, () -> ends(partitions(topic)).size() == partitions);
  }

  /** Deletes all records of a partition. */
  public void trim(TopicPartition partition) {
    Wait.retrying(
        "the trimming of " + partition,
        () -> {
          admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(-1))).all().get();
          return true;
        });
  }

  public void deleteAll(String prefix) {
    List<String> names =
        Wait.get(admin.listTopics().names()).stream().filter(n -> n.startsWith(prefix)).toList();
    Wait.get(admin.deleteTopics(names).all());
  }

  public void set(String topic, String name, Object value) {
    set(new ConfigResource(ConfigResource.Type.TOPIC, topic), name, value);
  }

  public void set(ConfigResource resource, String name, Object value) {
    var change =
        new AlterConfigOp(new ConfigEntry(name, value.toString()), AlterConfigOp.OpType.SET);
    Wait.get(admin.incrementalAlterConfigs(Map.of(resource, List.of(change))).all());
    Wait.until(
        "the new " + name,
        () -> {
          var config = admin.describeConfigs(List.of(resource)).all().get().get(resource);
          return value.toString().equals(config.get(name).value());
        });
  }

  /** Moves a partition to these brokers. */
  public void reassign(TopicPartition partition, List<Integer> brokers) {
    var target = Optional.of(new NewPartitionReassignment(brokers));
    Wait.get(admin.alterPartitionReassignments(Map.of(partition, target)).all());
    Wait.until(
        "the move of " + partition + " to " + brokers,
        () ->
            replicas(partition).equals(brokers) && info(partition).isr().size() == brokers.size());
  }

  public List<Integer> replicas(TopicPartition partition) {
    return info(partition).replicas().stream().map(node -> node.id()).toList();
  }

  public int leader(TopicPartition partition) {
    return Wait.retrying("a leader of " + partition, () -> info(partition).leader()).id();
  }

  public List<TopicPartition> partitions(String topic) {
    return describe(topic).stream()
        .map(info -> new TopicPartition(topic, info.partition()))
        .toList();
  }

  /** Returns the high watermarks. */
  public Map<TopicPartition, Long> ends(Collection<TopicPartition> partitions) {
    var latest = partitions.stream().collect(Collectors.toMap(p -> p, p -> OffsetSpec.latest()));
    return Wait.retrying("the ends of " + partitions, () -> admin.listOffsets(latest).all().get())
        .entrySet()
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, end -> end.getValue().offset()));
  }

  TopicPartitionInfo info(TopicPartition partition) {
    return describe(partition.topic()).get(partition.partition());
  }

  private List<TopicPartitionInfo> describe(String topic) {
    return Wait.retrying(
        "a description of " + topic,
        () -> admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic).partitions());
  }
}
