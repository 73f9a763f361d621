package dev.semel.internal.assignment;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Decides who keeps the standbys of one stage's tasks. No two copies of a task are in one instance.
 * A standby stays where there is a store for it, up to an even share. The others go to whoever has
 * fewest, and those of one runner to different members, so that its death burdens none of them
 * much.
 */
final class StandbyPlacement {
  private record Pair(MemberState keeper, MemberState target) {}

  private final StagePlacement stage;
  private final List<MemberState> keepers;
  private final int replicas;
  private final int share;

  /** For each task, the instances that have a copy or are getting one. */
  private final List<Set<String>> instances = new ArrayList<>();

  private final int[] missing;
  private final Map<MemberState, Integer> loads = new HashMap<>();
  private final Map<Pair, Integer> pairs = new HashMap<>();

  private StandbyPlacement(StagePlacement stage, List<MemberState> keepers) {
    this.stage = stage;
    this.keepers = keepers;
    this.replicas =
        keepers.stream()
            .mapToInt(candidate -> candidate.member.subscription().standbyReplicas())
            .max()
            .orElse(0);
    this.share = (stage.tasks() * replicas + keepers.size() - 1) / keepers.size();
    this.missing = new int[stage.tasks()];
  }

  /** Fills in what each member keeps and awaits. The stage must have been placed. */
  static void place(StagePlacement stage) {
    List<MemberState> keepers =
        stage.candidates.stream().filter(candidate -> stage.saidBy(candidate).stateful()).toList();
    if (!keepers.isEmpty()) {
      new StandbyPlacement(stage, keepers).place();
    }
  }

  private void place() {
    for (int task = 0; task < stage.tasks(); task++) {
      MemberState target = stage.target(task);
      instances.add(new HashSet<>(List.of(target.instance(), stage.runner(task).instance())));
      missing[task] = replicas;
      if (!target.equals(stage.runner(task))) {
        target.awaited.add(stage.nameOf(task));
      }
      // Also for the round in which the task is between two owners.
      if (stage.saidBy(target).stateful() && target.promised.contains(stage.nameOf(task))) {
        target.kept.add(stage.nameOf(task));
      }
    }
    for (int task = 0; task < stage.tasks(); task++) {
      int number = task;
      fill(
          task, candidate -> load(candidate) < share && stage.saidBy(candidate).warm().get(number));
    }
    for (int task = 0; task < stage.tasks(); task++) {
      int number = task;
      fill(
          task,
          candidate -> load(candidate) < share && stage.saidBy(candidate).stored().get(number));
    }
    for (int task = 0; task < stage.tasks(); task++) {
      fill(task, candidate -> true);
    }
  }

  private void fill(int task, Predicate<MemberState> eligible) {
    MemberState target = stage.target(task);
    Comparator<MemberState> best =
        Comparator.<MemberState, Boolean>comparing(candidate -> load(candidate) >= share)
            .thenComparing(candidate -> !stage.saidBy(candidate).warm().get(task))
            .thenComparingInt(candidate -> pairs.getOrDefault(new Pair(candidate, target), 0))
            .thenComparingInt(this::load);
    while (missing[task] > 0) {
      MemberState keeper =
          keepers.stream()
              .filter(
                  candidate ->
                      eligible.test(candidate)
                          && !instances.get(task).contains(candidate.instance()))
              .min(best)
              .orElse(null);
      if (keeper == null) {
        return;
      }
      keeper.kept.add(stage.nameOf(task));
      instances.get(task).add(keeper.instance());
      loads.merge(keeper, 1, Integer::sum);
      pairs.merge(new Pair(keeper, target), 1, Integer::sum);
      missing[task]--;
    }
  }

  private int load(MemberState candidate) {
    return loads.getOrDefault(candidate, 0);
  }
}
