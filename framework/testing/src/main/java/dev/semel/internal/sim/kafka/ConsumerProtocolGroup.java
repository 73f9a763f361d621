package dev.semel.internal.sim.kafka;

import dev.semel.internal.sim.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The consumer protocol with the range assignor: each member moves to its target by itself. */
final class ConsumerProtocolGroup extends Group {
  private final ToIntFunction<String> partitionCounts;
  private int epoch;

  ConsumerProtocolGroup(
      World world, Duration sessionTimeout, ToIntFunction<String> partitionCounts) {
    super(world, sessionTimeout);
    this.partitionCounts = partitionCounts;
  }

  /** The real reader evicts its predecessor first, which comes to the same. */
  @Override
  void onJoin(Member member, @Nullable Member predecessor) {
    retarget();
  }

  @Override
  void onRemoval() {
    retarget();
  }

  @Override
  int generation() {
    return epoch;
  }

  private void retarget() {
    epoch++;
    for (Member member : members.values()) {
      List<TopicPartition> target = new ArrayList<>();
      for (String topic : member.consumer.topics()) {
        List<Member> readers =
            members.values().stream().filter(m -> m.consumer.topics().contains(topic)).toList();
        int count = partitionCounts.applyAsInt(topic);
        int rank = readers.indexOf(member);
        for (int p = rangeStart(rank, count, readers.size());
            p < rangeStart(rank + 1, count, readers.size());
            p++) {
          target.add(new TopicPartition(topic, p));
        }
      }
      member.target = target;
    }
    announce();
  }

  private static int rangeStart(int rank, int partitions, int readers) {
    return rank * (partitions / readers) + Math.min(rank, partitions % readers);
  }

  @Override
  void poll(Member member) {
    if (world.nanos() < member.noticeNanos || member.revokeSurplus()) {
      return;
    }
    member.generation = epoch;
    List<TopicPartition> free =
        member.target.stream()
            .filter(p -> members.values().stream().noneMatch(any -> any.owned.containsKey(p)))
            .toList();
    if (!free.isEmpty()) {
      world.note(member.id + " gets " + free + " in epoch " + epoch);
      member.grant(free);
    }
  }

  /** An older member epoch passes if the member has held each partition since then. */
  @Override
  boolean accepts(Member member, int claimed, Set<TopicPartition> partitions) {
    return claimed == member.generation
        || (claimed < member.generation
            && partitions.stream()
                .allMatch(p -> member.owned.getOrDefault(p, Integer.MAX_VALUE) <= claimed));
  }
}
