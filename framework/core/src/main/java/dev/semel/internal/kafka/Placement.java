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
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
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
    final Map<Seat, Integer> owned = new HashMap<>();
    final Map<Seat, Integer> placed = new HashMap<>();

    /** The members that get one task more than the even share. */
    final Set<Seat> withExtra = new HashSet<>();

    Stage(List<String> topics, List<Seat> candidates, int tasks) {
      this.topics = topics;
      this.candidates = candidates;
      this.targets = new Seat[tasks];
    }

    int share() {
      return targets.length / candidates.size();
    }

    boolean ownsExtra(Seat seat) {
      return owned.getOrDefault(seat, 0) > share();
    }

    void setExtra(Seat seat, boolean extra) {
      if (extra ? withExtra.add(seat) : withExtra.remove(seat)) {
        seat.extras += extra ? 1 : -1;
      }
    }

    /** Gives the task to the member, if it is still free and the member has room. */
    void offer(int task, Seat seat) {
      int quota = share() + (withExtra.contains(seat) ? 1 : 0);
      if (targets[task] == null && placed.getOrDefault(seat, 0) < quota) {
        targets[task] = seat;
        placed.merge(seat, 1, Integer::sum);
      }
    }

    BitSet warm(Seat seat) {
      BitSet warm = new BitSet();
      seat.member.preference().stages().stream()
          .filter(own -> own.topics().equals(topics))
          .forEach(own -> warm.or(own.warm()));
      return warm.get(0, targets.length);
    }
  }

  private final List<Seat> seats;
  private final Map<TopicPartition, List<Seat>> claims = new HashMap<>();
  private final List<Stage> stages = new ArrayList<>();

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
    stages.forEach(this::countOwned);
    stages.forEach(stage -> giveExtras(stage, stage::ownsExtra));
    stages.forEach(stage -> giveExtras(stage, seat -> true));
    // An extra that no one runs yet moves for free, so those go first.
    while (moveAnExtra(false) || moveAnExtra(true)) {
      // Each move makes the totals more even, so this ends.
    }
    stages.forEach(this::place);
    stages.forEach(this::grant);
    Map<String, List<TopicPartition>> result = new LinkedHashMap<>();
    seats.forEach(seat -> result.put(seat.member.id(), seat.granted));
    return result;
  }

  private void countOwned(Stage stage) {
    for (int task = 0; task < stage.targets.length; task++) {
      Seat owner = owner(stage, task);
      if (owner != null) {
        stage.owned.merge(owner, 1, Integer::sum);
      }
    }
  }

  private static void giveExtras(Stage stage, Predicate<Seat> eligible) {
    stage.candidates.stream()
        .filter(seat -> eligible.test(seat) && !stage.withExtra.contains(seat))
        .sorted(
            Comparator.<Seat>comparingInt(seat -> seat.extras)
                .thenComparingInt(seat -> -stage.warm(seat).cardinality()))
        .limit(stage.targets.length % stage.candidates.size() - stage.withExtra.size())
        .toList()
        .forEach(seat -> stage.setExtra(seat, true));
  }

  /** Moves one extra to a member that has at least two fewer, if there is such a move. */
  private boolean moveAnExtra(boolean evenIfRunning) {
    for (Stage stage : stages) {
      Comparator<Seat> byExtras = Comparator.comparingInt(seat -> seat.extras);
      Optional<Seat> from =
          stage.candidates.stream()
              .filter(
                  seat ->
                      stage.withExtra.contains(seat) && (evenIfRunning || !stage.ownsExtra(seat)))
              .max(byExtras);
      Optional<Seat> to =
          stage.candidates.stream().filter(seat -> !stage.withExtra.contains(seat)).min(byExtras);
      if (from.isPresent() && to.isPresent() && from.get().extras > to.get().extras + 1) {
        stage.setExtra(from.get(), false);
        stage.setExtra(to.get(), true);
        return true;
      }
    }
    return false;
  }

  private void place(Stage stage) {
    for (int task = 0; task < stage.targets.length; task++) {
      Seat owner = owner(stage, task);
      if (owner != null && stage.candidates.contains(owner)) {
        stage.offer(task, owner);
      }
    }
    for (Seat seat : stage.candidates) {
      stage.warm(seat).stream().forEach(task -> stage.offer(task, seat));
    }
    for (Seat seat : stage.candidates) {
      for (int task = 0; task < stage.targets.length; task++) {
        stage.offer(task, seat);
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
