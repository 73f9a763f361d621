package dev.semel.internal.kafka;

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
  private record Pair(Seat keeper, Seat target) {}

  private final StagePlacement stage;
  private final List<Seat> keepers;
  private final int replicas;
  private final int share;

  /** For each task, the instances that have a copy or are getting one. */
  private final List<Set<String>> instances = new ArrayList<>();

  private final int[] missing;
  private final Map<Seat, Integer> loads = new HashMap<>();
  private final Map<Pair, Integer> pairs = new HashMap<>();

  private StandbyPlacement(StagePlacement stage, List<Seat> keepers) {
    this.stage = stage;
    this.keepers = keepers;
    this.replicas =
        keepers.stream()
            .mapToInt(seat -> seat.member.preference().standbyReplicas())
            .max()
            .orElse(0);
    this.share = (stage.tasks() * replicas + keepers.size() - 1) / keepers.size();
    this.missing = new int[stage.tasks()];
  }

  /** Fills in what each seat keeps and awaits. The stage must have been placed. */
  static void place(StagePlacement stage) {
    List<Seat> keepers =
        stage.candidates.stream().filter(seat -> stage.saidBy(seat).stateful()).toList();
    if (!keepers.isEmpty()) {
      new StandbyPlacement(stage, keepers).place();
    }
  }

  private void place() {
    for (int task = 0; task < stage.tasks(); task++) {
      Seat target = stage.target(task);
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
      fill(task, seat -> load(seat) < share && stage.saidBy(seat).warm().get(number));
    }
    for (int task = 0; task < stage.tasks(); task++) {
      int number = task;
      fill(task, seat -> load(seat) < share && stage.saidBy(seat).stored().get(number));
    }
    for (int task = 0; task < stage.tasks(); task++) {
      fill(task, seat -> true);
    }
  }

  private void fill(int task, Predicate<Seat> eligible) {
    Seat target = stage.target(task);
    Comparator<Seat> best =
        Comparator.<Seat, Boolean>comparing(seat -> load(seat) >= share)
            .thenComparing(seat -> !stage.saidBy(seat).warm().get(task))
            .thenComparingInt(seat -> pairs.getOrDefault(new Pair(seat, target), 0))
            .thenComparingInt(this::load);
    while (missing[task] > 0) {
      Seat keeper =
          keepers.stream()
              .filter(seat -> eligible.test(seat) && !instances.get(task).contains(seat.instance()))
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

  private int load(Seat seat) {
    return loads.getOrDefault(seat, 0);
  }
}
