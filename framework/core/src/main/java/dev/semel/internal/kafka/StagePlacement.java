package dev.semel.internal.kafka;

import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Places the tasks of one stage. Each has a <i>target</i>, which is where an even spread wants it,
 * and a <i>runner</i>, which differs only while the target's state is cold and another's is warm.
 */
final class StagePlacement {
  final List<String> topics;
  final List<Seat> candidates;

  private final @Nullable Seat[] owners;

  /** The targets so far: who was promised each task, or else who owns it. */
  private final @Nullable Seat[] holders;

  private final @Nullable Seat[] targets;
  private final @Nullable Seat[] runners;
  private final Map<Seat, Preference.StageInputs> said = new HashMap<>();

  /** What each member holds, and then, as tasks are given targets, what it is to have. */
  private final Map<Seat, Integer> loads = new HashMap<>();

  /** The members that get one task more than the even share. */
  private final Set<Seat> withExtra = new HashSet<>();

  /** {@code owners} has a place for each task. One that is no candidate counts as none. */
  StagePlacement(List<String> topics, List<Seat> candidates, @Nullable Seat[] owners) {
    this.topics = topics;
    this.candidates = candidates;
    this.owners = new Seat[owners.length];
    this.holders = new Seat[owners.length];
    this.targets = new Seat[owners.length];
    this.runners = new Seat[owners.length];
    var nothing =
        new Preference.StageInputs(topics, false, new BitSet(), new BitSet(), new BitSet());
    for (Seat seat : candidates) {
      said.put(
          seat,
          seat.member.preference().stages().stream()
              .filter(stage -> stage.topics().equals(topics))
              .findAny()
              .orElse(nothing));
    }
    for (int task = 0; task < owners.length; task++) {
      Seat owner = owners[task];
      if (owner != null && said.containsKey(owner)) {
        this.owners[task] = owner;
        holders[task] = owner;
      }
    }
    for (Seat seat : candidates) {
      within(saidBy(seat).promised())
          .filter(task -> outranks(seat, holders[task]))
          .forEach(task -> holders[task] = seat);
    }
    Stream.of(holders).filter(Objects::nonNull).forEach(seat -> loads.merge(seat, 1, Integer::sum));
  }

  /** A member that missed a rebalance may remember a promise that no longer holds. */
  private static boolean outranks(Seat seat, @Nullable Seat holder) {
    return holder == null || seat.member.generation() >= holder.member.generation();
  }

  int tasks() {
    return owners.length;
  }

  TopicPartition nameOf(int task) {
    return new TopicPartition(topics.get(0), task);
  }

  Preference.StageInputs saidBy(Seat seat) {
    return Objects.requireNonNull(said.get(seat));
  }

  Seat target(int task) {
    return Objects.requireNonNull(targets[task]);
  }

  Seat runner(int task) {
    return Objects.requireNonNull(runners[task]);
  }

  boolean hasExtra(Seat seat) {
    return withExtra.contains(seat);
  }

  /** Only before {@link #place}. */
  boolean holdsExtra(Seat seat) {
    return load(seat) > tasks() / candidates.size();
  }

  void setExtra(Seat seat, boolean extra) {
    if (extra ? withExtra.add(seat) : withExtra.remove(seat)) {
      seat.extras += extra ? 1 : -1;
    }
  }

  /**
   * Gives out what an even share leaves over, first to those that have the state of a free task.
   */
  void giveExtras(Predicate<Seat> eligible) {
    Map<Seat, Integer> claims = new HashMap<>();
    for (Seat seat : candidates) {
      BitSet warm = saidBy(seat).warm();
      claims.put(
          seat,
          within(saidBy(seat).stored())
              .filter(task -> holders[task] == null)
              .map(task -> warm.get(task) ? tasks() : 1)
              .sum());
    }
    candidates.stream()
        .filter(seat -> eligible.test(seat) && !hasExtra(seat))
        .sorted(
            Comparator.<Seat>comparingInt(seat -> seat.extras)
                .thenComparingInt(seat -> -claims.getOrDefault(seat, 0)))
        .limit(tasks() % candidates.size() - withExtra.size())
        .toList()
        .forEach(seat -> setExtra(seat, true));
  }

  /** Chooses targets and runners. No task changes its target unless that has too many. */
  void place() {
    pull(seat -> within(saidBy(seat).warm()));
    pull(seat -> within(saidBy(seat).stored()));
    pull(
        seat ->
            IntStream.range(0, tasks())
                .filter(task -> !Objects.equals(holders[task], owners[task])));
    pull(seat -> IntStream.range(0, tasks()));
    for (int task = 0; task < tasks(); task++) {
      if (targets[task] == null) {
        targets[task] = holders[task];
      }
      runners[task] = chooseRunner(task);
    }
  }

  /** Lets each member with room take those of its wishes that no holder may keep. */
  private void pull(Function<Seat, IntStream> wishes) {
    for (Seat seat : candidates) {
      for (var tasks = wishes.apply(seat).iterator(); room(seat) > 0 && tasks.hasNext(); ) {
        int task = tasks.nextInt();
        Seat holder = holders[task];
        if (targets[task] == null && (holder == null || room(holder) < 0)) {
          targets[task] = seat;
          loads.merge(seat, 1, Integer::sum);
          if (holder != null) {
            loads.merge(holder, -1, Integer::sum);
          }
        }
      }
    }
  }

  private Seat chooseRunner(int task) {
    Seat target = target(task);
    Seat owner = owners[task];
    // An owner that is catching up keeps its task, but not one that has lost its disk.
    boolean catchingUp = target.equals(owner) && saidBy(target).stored().get(task);
    if (catchingUp || !saidBy(target).stateful() || saidBy(target).warm().get(task)) {
      return target;
    }
    Seat runner =
        owner != null && saidBy(owner).warm().get(task)
            ? owner
            : candidates.stream()
                .filter(seat -> saidBy(seat).warm().get(task))
                // Workers of one process report at different moments, but share their stores.
                .filter(seat -> !seat.instance().equals(target.instance()))
                .min(Comparator.comparingInt(seat -> seat.lent))
                .orElse(target);
    runner.lent += runner.equals(target) ? 0 : 1;
    return runner.instance().equals(target.instance()) ? target : runner;
  }

  private IntStream within(BitSet tasks) {
    return tasks.stream().filter(task -> task < tasks());
  }

  private int load(Seat seat) {
    return loads.getOrDefault(seat, 0);
  }

  private int room(Seat seat) {
    return tasks() / candidates.size() + (hasExtra(seat) ? 1 : 0) - load(seat);
  }
}
