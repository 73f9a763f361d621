package dev.semel.internal.kafka;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ToIntFunction;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Decides which member runs which task. In order of rank: a task's partitions stay together; each
 * stage's tasks, and then all tasks, are spread evenly; a task stays where it is; it goes where its
 * state is on disk.
 *
 * <p>A task that must move goes to no one in this round. Its owner commits and lets go, which
 * starts the round that grants it.
 */
public final class Placement {
  /**
   * One member as it joined.
   *
   * @param generation the one in which it owned {@code owned}. A static member that missed a
   *     rebalance is still here, with its old claims
   */
  public record Member(
      String id,
      Set<String> topics,
      Collection<TopicPartition> owned,
      int generation,
      Preference preference) {}

  private static final class Seat {
    final Member member;
    final List<TopicPartition> granted = new ArrayList<>();

    /** How many stages give it one task more than their even share. */
    int extras;

    Seat(Member member) {
      this.member = member;
    }
  }

  private static final class Stage {
    final List<String> topics;
    final List<Seat> candidates;
    final @Nullable Seat[] targets;
    final Map<Seat, Integer> counts = new HashMap<>();
    final int share;
    int extrasLeft;

    Stage(List<String> topics, List<Seat> candidates, int tasks) {
      this.topics = topics;
      this.candidates = candidates;
      this.targets = new Seat[tasks];
      this.share = tasks / candidates.size();
      this.extrasLeft = tasks % candidates.size();
    }

    int count(Seat seat) {
      return counts.getOrDefault(seat, 0);
    }
  }

  private final List<Seat> seats;
  private final Map<TopicPartition, List<Seat>> claims = new HashMap<>();
  private final List<Stage> stages = new ArrayList<>();
  private int evenExtras;

  /** How many more members may have one extra above {@link #evenExtras}. */
  private int surplusLeft;

  private Placement(Collection<Member> members, ToIntFunction<String> partitionCounts) {
    seats = members.stream().sorted(Comparator.comparing(Member::id)).map(Seat::new).toList();
    for (Seat seat : seats) {
      for (TopicPartition partition : seat.member.owned()) {
        claims.computeIfAbsent(partition, unused -> new ArrayList<>()).add(seat);
      }
    }
    for (List<String> topics : topicGroups()) {
      List<Seat> candidates =
          seats.stream().filter(seat -> seat.member.topics().containsAll(topics)).toList();
      int tasks = topics.stream().mapToInt(partitionCounts).min().orElse(0);
      if (!candidates.isEmpty()) {
        stages.add(new Stage(topics, candidates, tasks));
      }
    }
  }

  /** Returns each member's partitions. {@code partitionCounts} gives 0 for an unknown topic. */
  public static Map<String, List<TopicPartition>> assign(
      Collection<Member> members, ToIntFunction<String> partitionCounts) {
    return new Placement(members, partitionCounts).assign();
  }

  /** Where versions disagree during an upgrade, the largest grouping of a topic wins. */
  private List<List<String>> topicGroups() {
    Set<List<String>> proposed =
        new TreeSet<>(
            Comparator.<List<String>>comparingInt(List::size)
                .reversed()
                .thenComparing(List::toString));
    for (Seat seat : seats) {
      seat.member.preference().stages().forEach(stage -> proposed.add(stage.topics()));
      seat.member.topics().forEach(topic -> proposed.add(List.of(topic)));
    }
    Set<String> taken = new HashSet<>();
    List<List<String>> groups = new ArrayList<>();
    for (List<String> topics : proposed) {
      if (topics.stream().noneMatch(taken::contains)) {
        taken.addAll(topics);
        groups.add(topics);
      }
    }
    return groups;
  }

  private Map<String, List<TopicPartition>> assign() {
    int extras = stages.stream().mapToInt(stage -> stage.extrasLeft).sum();
    evenExtras = extras / Math.max(1, seats.size());
    surplusLeft = extras % Math.max(1, seats.size());
    stages.forEach(this::keepWithOwners);
    stages.forEach(this::placeWhereWarm);
    stages.forEach(this::placeTheRest);
    stages.forEach(this::grant);
    Map<String, List<TopicPartition>> result = new LinkedHashMap<>();
    seats.forEach(seat -> result.put(seat.member.id(), seat.granted));
    return result;
  }

  private void keepWithOwners(Stage stage) {
    for (int task = 0; task < stage.targets.length; task++) {
      Seat owner = owner(stage, task);
      if (owner != null && stage.candidates.contains(owner) && hasRoom(stage, owner)) {
        place(stage, task, owner);
      }
    }
  }

  private void placeWhereWarm(Stage stage) {
    for (Seat seat : stage.candidates) {
      for (Preference.StageInputs own : seat.member.preference().stages()) {
        BitSet warm = own.topics().equals(stage.topics) ? own.warm() : new BitSet();
        warm.stream()
            .filter(task -> task < stage.targets.length)
            .forEach(
                task -> {
                  if (stage.targets[task] == null && hasRoom(stage, seat)) {
                    place(stage, task, seat);
                  }
                });
      }
    }
  }

  private void placeTheRest(Stage stage) {
    Comparator<Seat> emptiest =
        Comparator.comparingInt(stage::count).thenComparingInt(seat -> seat.extras);
    for (int task = 0; task < stage.targets.length; task++) {
      if (stage.targets[task] == null) {
        place(stage, task, stage.candidates.stream().min(emptiest).orElseThrow());
      }
    }
  }

  private boolean hasRoom(Stage stage, Seat seat) {
    int count = stage.count(seat);
    return count < stage.share
        || (count == stage.share
            && stage.extrasLeft > 0
            && (seat.extras < evenExtras || (seat.extras == evenExtras && surplusLeft > 0)));
  }

  private void place(Stage stage, int task, Seat seat) {
    stage.targets[task] = seat;
    if (stage.counts.merge(seat, 1, Integer::sum) > stage.share) {
      stage.extrasLeft--;
      if (++seat.extras > evenExtras) {
        surplusLeft--;
      }
    }
  }

  private void grant(Stage stage) {
    for (int task = 0; task < stage.targets.length; task++) {
      Seat target = stage.targets[task];
      for (String topic : stage.topics) {
        TopicPartition partition = new TopicPartition(topic, task);
        List<Seat> claimants = claims.getOrDefault(partition, List.of());
        if (target != null && (claimants.isEmpty() || target.equals(latest(claimants)))) {
          target.granted.add(partition);
        }
      }
    }
  }

  private @Nullable Seat owner(Stage stage, int task) {
    for (String topic : stage.topics) {
      Seat owner = latest(claims.getOrDefault(new TopicPartition(topic, task), List.of()));
      if (owner != null) {
        return owner;
      }
    }
    return null;
  }

  /** Returns the claimant of the highest generation, or null if there is not exactly one. */
  private static @Nullable Seat latest(List<Seat> claimants) {
    int highest = claimants.stream().mapToInt(seat -> seat.member.generation()).max().orElse(0);
    List<Seat> latest =
        claimants.stream().filter(seat -> seat.member.generation() == highest).toList();
    return latest.size() == 1 ? latest.get(0) : null;
  }
}
