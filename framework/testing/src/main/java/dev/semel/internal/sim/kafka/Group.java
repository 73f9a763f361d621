package dev.semel.internal.sim.kafka;

import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.model.FailureKind;
import dev.semel.internal.sim.world.SimProcess;
import dev.semel.internal.sim.world.World;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** What both group protocols share: static members, their sessions, and the check of a commit. */
abstract class Group {
  private static final Duration HEARTBEAT = Duration.ofMillis(200);

  final World world;

  /** By instance id. */
  final Map<String, Member> members = new TreeMap<>();

  private final Duration sessionTimeout;
  private int joins;

  Group(World world, Duration sessionTimeout) {
    this.world = world;
    this.sessionTimeout = sessionTimeout;
    world.after(HEARTBEAT, this::checkSessions);
  }

  /** {@code predecessor} is the member that had the newcomer's instance id, if any. */
  abstract void onJoin(Member member, @Nullable Member predecessor);

  abstract void onRemoval();

  /** Does what a poll does for a current member: hears of changes, and calls the listener. */
  abstract void poll(Member member);

  /** Returns the generation, or the group epoch. */
  abstract int generation();

  abstract boolean accepts(Member member, int generation, Set<TopicPartition> partitions);

  final Member join(Member.Consumer consumer) {
    Member member = new Member(consumer.instanceId() + "/" + ++joins, consumer);
    member.lastHeartbeatNanos = world.nanos();
    Member predecessor = members.put(consumer.instanceId(), member);
    if (predecessor != null) {
      predecessor.standing = Member.Standing.SUPERSEDED;
    }
    world.note(member.id + " joins");
    onJoin(member, predecessor);
    return member;
  }

  final void remove(Member member, String event) {
    if (members.remove(member.consumer.instanceId(), member)) {
      world.note(member.id + " " + event);
      member.standing = Member.Standing.REMOVED;
      onRemoval();
    }
  }

  /** Returns whether every member has what it is meant to have, with no move under way. */
  boolean atRest() {
    return members.values().stream()
        .allMatch(
            member ->
                member.owned.keySet().equals(Set.copyOf(member.target))
                    && member.standbys.promised().isEmpty());
  }

  /** Has each member hear of a change at its next heartbeat. */
  final void announce() {
    members
        .values()
        .forEach(member -> member.noticeNanos = world.nanos() + world.upTo(HEARTBEAT).toNanos());
    world.after(world.upTo(HEARTBEAT), world::stir);
    world.after(HEARTBEAT, world::stir);
  }

  private void checkSessions() {
    for (Member member : List.copyOf(members.values())) {
      SimProcess process = member.consumer.process();
      if (process.alive() && !process.frozen() && !process.deaf()) {
        member.lastHeartbeatNanos = world.nanos();
      } else if (world.nanos() - member.lastHeartbeatNanos > sessionTimeout.toNanos()) {
        remove(member, "times out of the group");
      }
    }
    world.after(HEARTBEAT, this::checkSessions);
  }

  /** Checks the member and its generation, and not whether it owns the partitions. */
  final void checkCommit(ConsumerGroupMetadata claim, Set<TopicPartition> partitions) {
    if (claim.generationId() < 0 && claim.memberId().isEmpty()) {
      return;
    }
    Member member = members.get(claim.groupInstanceId().orElse(""));
    if (member != null && !member.id.equals(claim.memberId())) {
      throw new KafkaFault(FailureKind.FENCED, claim.memberId() + " was replaced.", null);
    }
    if (member == null || !accepts(member, claim.generationId(), partitions)) {
      world.note(
          claim.memberId() + "'s offsets of generation " + claim.generationId() + " are refused");
      throw new KafkaFault(FailureKind.GROUP_MOVED, "The group has moved on.", null);
    }
  }
}
