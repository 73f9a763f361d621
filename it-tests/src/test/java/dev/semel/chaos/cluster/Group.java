package dev.semel.chaos.cluster;

import dev.semel.harness.Wait;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** A consumer group, as an operator sees it. */
public record Group(Cluster cluster, String name) {
  /** Returns the committed offsets, without waiting for pending ones. */
  public Map<TopicPartition, OffsetAndMetadata> committed() {
    return Wait.retrying(
        "the offsets of " + name,
        () -> cluster.admin().listConsumerGroupOffsets(name).partitionsToOffsetAndMetadata().get());
  }

  public Map<TopicPartition, Long> offsets() {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    committed().forEach((partition, committed) -> offsets.put(partition, committed.offset()));
    return offsets;
  }

  public boolean hasReached(Map<TopicPartition, Long> targets) {
    Map<TopicPartition, Long> offsets = offsets();
    return targets.entrySet().stream()
        .allMatch(target -> offsets.getOrDefault(target.getKey(), 0L) >= target.getValue());
  }

  /** Sets an offset of a group that has no members. */
  public void moveTo(TopicPartition partition, long offset) {
    var offsets = Map.of(partition, new OffsetAndMetadata(offset));
    Wait.until(
        "the new offset of " + name,
        () -> cluster.admin().alterConsumerGroupOffsets(name, offsets).all().get() == null);
  }

  public Collection<MemberDescription> members() {
    return Wait.get(cluster.admin().describeConsumerGroups(List.of(name)).all())
        .get(name)
        .members();
  }

  public int coordinator() {
    return cluster.groupCoordinator(name);
  }
}
