package dev.semel.internal.sim.kafka;

import dev.semel.internal.assignment.Placement;
import dev.semel.internal.assignment.Standbys;
import dev.semel.internal.sim.world.World;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The classic protocol, cooperative, with Semel's own placement: all rejoin, then all are told. */
final class ClassicGroup extends Group {
  private final ToIntFunction<String> partitionCounts;

  /** By member id, what each member said that has joined the rebalance under way. */
  private final Map<String, Placement.Member> joined = new HashMap<>();

  /** The members whose target is from the current generation, and that have not fetched it. */
  private final Set<String> untold = new HashSet<>();

  private boolean preparing;
  private int generation;

  ClassicGroup(World world, Duration sessionTimeout, ToIntFunction<String> partitionCounts) {
    super(world, sessionTimeout);
    this.partitionCounts = partitionCounts;
  }

  @Override
  void onJoin(Member member, @Nullable Member predecessor) {
    if (predecessor != null && !preparing) {
      member.target = predecessor.target;
      untold.add(member.id);
      member.standbys = predecessor.standbys;
      member.wantsRebalance = true; // As the real reader does with an inherited assignment.
    } else {
      rejoin(member);
    }
  }

  @Override
  void onRemoval() {
    prepare();
    completeIfAllJoined();
  }

  @Override
  void poll(Member member) {
    // A member that asks for its assignment after the next rebalance has begun may be too late.
    if (untold.remove(member.id) && !(preparing && world.chance(0.3))) {
      if (!member.target.containsAll(member.owned.keySet())) {
        member.wantsRebalance = true; // It owes the group the second round.
      }
      if (generation > member.generation + 1) {
        member.loseAll(); // As the real reader does after a skipped generation.
      }
      member.generation = generation;
      List<TopicPartition> target = member.target;
      Standbys standbys = member.standbys;
      member.revokeSurplus();
      member.grant(target);
      member.consumer.listener().standbys(standbys);
    } else if (member.wantsRebalance
        || (preparing && !joined.containsKey(member.id) && world.nanos() >= member.noticeNanos)) {
      rejoin(member);
    }
  }

  private void rejoin(Member member) {
    member.wantsRebalance = false;
    prepare();
    joined.put(
        member.id,
        new Placement.Member(
            member.id,
            Set.copyOf(member.consumer.topics()),
            List.copyOf(member.owned.keySet()),
            member.generation,
            member.consumer.preference().get()));
    completeIfAllJoined();
  }

  private void prepare() {
    if (!preparing) {
      preparing = true;
      announce();
    }
  }

  private void completeIfAllJoined() {
    if (!members.values().stream().allMatch(member -> joined.containsKey(member.id))) {
      return;
    }
    Map<String, Placement.Share> placed =
        Placement.assign(
            members.values().stream().map(member -> joined.get(member.id)).toList(),
            partitionCounts);
    generation++;
    preparing = false;
    joined.clear();
    for (Member member : members.values()) {
      Placement.Share share = Objects.requireNonNull(placed.get(member.id));
      member.target = share.partitions();
      member.standbys = share.standbys();
      untold.add(member.id);
    }
    world.note(
        "generation "
            + generation
            + ": "
            + members.values().stream().map(member -> member.id + "=" + member.target).toList());
    world.stir();
  }

  @Override
  int generation() {
    return generation;
  }

  @Override
  boolean accepts(Member member, int claimed, Set<TopicPartition> partitions) {
    return claimed == generation;
  }
}
