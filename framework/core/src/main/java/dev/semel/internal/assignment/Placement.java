package dev.semel.internal.assignment;

import java.util.ArrayList;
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
import java.util.function.ToIntFunction;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Decides which member runs which task. In order of rank: a task's partitions stay together; it
 * does not go from where its state is warm to where it is cold; each stage's tasks, and then all
 * tasks, are spread evenly; a task stays where it is; it goes where its state is.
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
      SubscriptionData subscription) {}

  /** What one member gets. */
  public record Share(List<TopicPartition> partitions, Standbys standbys) {}

  private final List<MemberState> candidates;
  private final Map<TopicPartition, List<MemberState>> claims = new HashMap<>();
  private final List<StagePlacement> stages = new ArrayList<>();

  private Placement(Collection<Member> members, ToIntFunction<String> partitionCounts) {
    candidates =
        members.stream().sorted(Comparator.comparing(Member::id)).map(MemberState::new).toList();
    for (MemberState candidate : candidates) {
      for (TopicPartition partition : candidate.member.owned()) {
        claims.computeIfAbsent(partition, unused -> new ArrayList<>()).add(candidate);
      }
    }
    for (List<String> topics : topicGroups()) {
      List<MemberState> eligible =
          candidates.stream()
              .filter(candidate -> candidate.member.topics().containsAll(topics))
              .toList();
      @Nullable MemberState[] owners =
          new MemberState[topics.stream().mapToInt(partitionCounts).min().orElse(0)];
      for (int task = 0; task < owners.length; task++) {
        owners[task] = owner(topics, task);
      }
      if (!eligible.isEmpty()) {
        stages.add(new StagePlacement(topics, eligible, owners));
      }
    }
  }

  /** Returns each member's share. {@code partitionCounts} gives 0 for an unknown topic. */
  public static Map<String, Share> assign(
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
    for (MemberState candidate : candidates) {
      candidate.member.subscription().stages().forEach(stage -> proposed.add(stage.topics()));
      candidate.member.topics().forEach(topic -> proposed.add(List.of(topic)));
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

  private Map<String, Share> assign() {
    stages.forEach(stage -> stage.giveExtras(stage::holdsExtra));
    stages.forEach(stage -> stage.giveExtras(candidate -> true));
    // An extra that no one holds yet moves for free, so those go first.
    while (moveAnExtra(false) || moveAnExtra(true)) {
      // Each move makes the totals more even, so this ends.
    }
    for (StagePlacement stage : stages) {
      stage.place();
      grant(stage);
      StandbyPlacement.place(stage);
    }
    Map<String, Share> result = new LinkedHashMap<>();
    for (MemberState candidate : candidates) {
      result.put(
          candidate.member.id(),
          new Share(
              candidate.granted,
              new Standbys(candidate.kept, candidate.promised, candidate.awaited)));
    }
    return result;
  }

  /** Moves one extra to a member that has at least two fewer, if there is such a move. */
  private boolean moveAnExtra(boolean evenIfHeld) {
    for (StagePlacement stage : stages) {
      Comparator<MemberState> byExtras = Comparator.comparingInt(candidate -> candidate.extras);
      Optional<MemberState> from =
          stage.candidates.stream()
              .filter(
                  candidate ->
                      stage.hasExtra(candidate) && (evenIfHeld || !stage.holdsExtra(candidate)))
              .max(byExtras);
      Optional<MemberState> to =
          stage.candidates.stream().filter(candidate -> !stage.hasExtra(candidate)).min(byExtras);
      if (from.isPresent() && to.isPresent() && from.get().extras > to.get().extras + 1) {
        stage.setExtra(from.get(), false);
        stage.setExtra(to.get(), true);
        return true;
      }
    }
    return false;
  }

  private void grant(StagePlacement stage) {
    for (int task = 0; task < stage.tasks(); task++) {
      MemberState runner = stage.runner(task);
      for (String topic : stage.topics) {
        TopicPartition partition = new TopicPartition(topic, task);
        List<MemberState> claimants = claims.getOrDefault(partition, List.of());
        if (claimants.isEmpty() || runner.equals(latest(claimants))) {
          runner.granted.add(partition);
        }
      }
      if (!stage.target(task).granted.contains(stage.nameOf(task))) {
        stage.target(task).promised.add(stage.nameOf(task));
      }
    }
  }

  private @Nullable MemberState owner(List<String> topics, int task) {
    for (String topic : topics) {
      MemberState owner = latest(claims.getOrDefault(new TopicPartition(topic, task), List.of()));
      if (owner != null) {
        return owner;
      }
    }
    return null;
  }

  /** Returns the claimant of the highest generation, or null if there is not exactly one. */
  private static @Nullable MemberState latest(List<MemberState> claimants) {
    int highest =
        claimants.stream().mapToInt(candidate -> candidate.member.generation()).max().orElse(0);
    List<MemberState> latest =
        claimants.stream().filter(candidate -> candidate.member.generation() == highest).toList();
    return latest.size() == 1 ? latest.get(0) : null;
  }
}
