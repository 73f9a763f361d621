package dev.semel.internal.sim.kafka;

import dev.semel.internal.assignment.Standbys;
import dev.semel.internal.assignment.SubscriptionData;
import dev.semel.internal.kafka.GroupReader;
import dev.semel.internal.sim.world.SimProcess;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;

/** One membership of the group. A consumer that is removed and joins again is a new one. */
final class Member {
  enum Standing {
    CURRENT,
    REMOVED,
    /** Another consumer has joined with its instance id. */
    SUPERSEDED
  }

  /** The consumer behind a member. */
  record Consumer(
      String instanceId,
      SimProcess process,
      List<String> topics,
      Supplier<SubscriptionData> preference,
      GroupReader.Listener listener) {}

  final String id;
  final Consumer consumer;
  Standing standing = Standing.CURRENT;
  long lastHeartbeatNanos;

  /** When its next heartbeat tells it of the group's latest change. */
  long noticeNanos;

  /** The generation or member epoch that its consumer knows. */
  int generation = -1;

  /** What its consumer takes for its own, each with the generation in which it came. */
  final Map<TopicPartition, Integer> owned = new LinkedHashMap<>();

  /** What the group wants it to have. */
  List<TopicPartition> target = List.of();

  Standbys standbys = Standbys.NONE;
  boolean wantsRebalance;

  Member(String id, Consumer consumer) {
    this.id = id;
    this.consumer = consumer;
  }

  /** Tells the consumer to let go of what is not in its target. Returns whether there was any. */
  boolean revokeSurplus() {
    List<TopicPartition> surplus =
        owned.keySet().stream().filter(p -> !target.contains(p)).toList();
    if (!surplus.isEmpty()) {
      consumer.listener.revoked(surplus);
      surplus.forEach(owned::remove);
    }
    return !surplus.isEmpty();
  }

  void grant(List<TopicPartition> partitions) {
    List<TopicPartition> added = partitions.stream().filter(p -> !owned.containsKey(p)).toList();
    added.forEach(partition -> owned.put(partition, generation));
    consumer.listener.assigned(added);
  }

  void loseAll() {
    if (!owned.isEmpty()) {
      consumer.listener.lost(List.copyOf(owned.keySet()));
      owned.clear();
    }
  }
}
