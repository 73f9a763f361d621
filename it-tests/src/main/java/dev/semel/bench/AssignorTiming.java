package dev.semel.bench;

import dev.semel.bench.job.Job;
import dev.semel.internal.assignment.Placement;
import dev.semel.internal.assignment.Standbys;
import dev.semel.internal.assignment.SubscriptionData;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/** Times Semel's assignor on a large group, cold, as a group's leader runs it: now and then. */
final class AssignorTiming {
  private static final int PARTITIONS = 1_000;
  private static final int WORKERS = 100;
  private static final Placement.Share NOTHING = new Placement.Share(List.of(), Standbys.NONE);

  private Map<String, Placement.Share> shares = new TreeMap<>();
  private long longestNanos;
  private int moved;

  private AssignorTiming() {}

  /** Starts a group, has one more worker join it, and says what that took. */
  static String run() throws BenchException {
    AssignorTiming group = new AssignorTiming();
    for (int i = 0; i < WORKERS; i++) {
      group.shares.put("worker" + i, NOTHING);
    }
    group.round();
    group.shares.put("newcomer", NOTHING);
    do {
      group.round();
    } while (group.shares.values().stream().anyMatch(s -> !s.standbys().promised().isEmpty()));
    var loads =
        group.shares.values().stream().mapToInt(s -> s.partitions().size()).summaryStatistics();
    if (loads.getSum() != PARTITIONS) {
      throw new BenchException("The assignor placed " + loads.getSum() + " partitions.");
    }
    return String.format(
        Locale.ROOT,
        "Assignor, %,d partitions with a standby each on %d workers, and one joins: the slowest"
            + " round took %d ms, %d partitions moved, and each worker has %d to %d.",
        PARTITIONS,
        WORKERS,
        group.longestNanos / 1_000_000,
        group.moved,
        loads.getMin(),
        loads.getMax());
  }

  private void round() {
    List<Placement.Member> members = new ArrayList<>();
    shares.forEach((id, share) -> members.add(member(id, share)));
    long begunNanos = System.nanoTime();
    Map<String, Placement.Share> next = Placement.assign(members, topic -> PARTITIONS);
    longestNanos = Math.max(longestNanos, System.nanoTime() - begunNanos);
    next.forEach(
        (id, share) ->
            moved +=
                (int)
                    shares.getOrDefault(id, NOTHING).partitions().stream()
                        .filter(p -> !share.partitions().contains(p))
                        .count());
    shares = new TreeMap<>(next);
  }

  /** All that it was given has got warm. */
  private static Placement.Member member(String id, Placement.Share share) {
    BitSet warm =
        numbers(Stream.concat(share.partitions().stream(), share.standbys().kept().stream()));
    var stage =
        new SubscriptionData.StageInputs(
            List.of(Job.INPUT), true, warm, warm, numbers(share.standbys().promised().stream()));
    return new Placement.Member(
        id, Set.of(Job.INPUT), share.partitions(), 1, new SubscriptionData(id, 1, List.of(stage)));
  }

  private static BitSet numbers(Stream<TopicPartition> partitions) {
    BitSet numbers = new BitSet();
    partitions.forEach(partition -> numbers.set(partition.partition()));
    return numbers;
  }
}
