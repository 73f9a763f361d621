package dev.semel.internal.assignment;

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
  final List<MemberState> candidates;

  private final @Nullable MemberState[] owners;

  /** The targets so far: who was promised each task, or else who owns it. */
  private final @Nullable MemberState[] holders;

  private final @Nullable MemberState[] targets;
  private final @Nullable MemberState[] runners;
  private final Map<MemberState, SubscriptionData.StageInputs> said = new HashMap<>();

  /** What each member holds, and then, as tasks are given targets, what it is to have. */
  private final Map<MemberState, Integer> loads = new HashMap<>();

  /** The members that get one task more than the even share. */
  private final Set<MemberState> withExtra = new HashSet<>();

  /** {@code owners} has a place for each task. One that is no candidate counts as none. */
  StagePlacement(
      List<String> topics, List<MemberState> candidates, @Nullable MemberState[] owners) {
    this.topics = topics;
    this.candidates = candidates;
    this.owners = new MemberState[owners.length];
    this.holders = new MemberState[owners.length];
    this.targets = new MemberState[owners.length];
    this.runners = new MemberState[owners.length];
    var nothing =
        new SubscriptionData.StageInputs(topics, false, new BitSet(), new BitSet(), new BitSet());
    for (MemberState candidate : candidates) {
      said.put(
          candidate,
          candidate.member.subscription().stages().stream()
              .filter(stage -> stage.topics().equals(topics))
              .findAny()
              .orElse(nothing));
    }
    for (int task = 0; task < owners.length; task++) {
      MemberState owner = owners[task];
      if (owner != null && said.containsKey(owner)) {
        this.owners[task] = owner;
        holders[task] = owner;
      }
    }
    for (MemberState candidate : candidates) {
      within(saidBy(candidate).promised())
          .filter(task -> outranks(candidate, holders[task]))
          .forEach(task -> holders[task] = candidate);
    }
    Stream.of(holders)
        .filter(Objects::nonNull)
        .forEach(candidate -> loads.merge(candidate, 1, Integer::sum));
  }

  /** A member that missed a rebalance may remember a promise that no longer holds. */
  private static boolean outranks(MemberState candidate, @Nullable MemberState holder) {
    return holder == null || candidate.member.generation() >= holder.member.generation();
  }

  int tasks() {
    return owners.length;
  }

  TopicPartition nameOf(int task) {
    return new TopicPartition(topics.get(0), task);
  }

  SubscriptionData.StageInputs saidBy(MemberState candidate) {
    return Objects.requireNonNull(said.get(candidate));
  }

  MemberState target(int task) {
    return Objects.requireNonNull(targets[task]);
  }

  MemberState runner(int task) {
    return Objects.requireNonNull(runners[task]);
  }

  boolean hasExtra(MemberState candidate) {
    return withExtra.contains(candidate);
  }

  /** Only before {@link #place}. */
  boolean holdsExtra(MemberState candidate) {
    return load(candidate) > tasks() / candidates.size();
  }

  void setExtra(MemberState candidate, boolean extra) {
    if (extra ? withExtra.add(candidate) : withExtra.remove(candidate)) {
      candidate.extras += extra ? 1 : -1;
    }
  }

  /**
   * Gives out what an even share leaves over, first to those that have the state of a free task.
   */
  void giveExtras(Predicate<MemberState> eligible) {
    Map<MemberState, Integer> claims = new HashMap<>();
    for (MemberState candidate : candidates) {
      BitSet warm = saidBy(candidate).warm();
      claims.put(
          candidate,
          within(saidBy(candidate).stored())
              .filter(task -> holders[task] == null)
              .map(task -> warm.get(task) ? tasks() : 1)
              .sum());
    }
    candidates.stream()
        .filter(candidate -> eligible.test(candidate) && !hasExtra(candidate))
        .sorted(
            Comparator.<MemberState>comparingInt(candidate -> candidate.extras)
                .thenComparingInt(candidate -> -claims.getOrDefault(candidate, 0)))
        .limit(tasks() % candidates.size() - withExtra.size())
        .toList()
        .forEach(candidate -> setExtra(candidate, true));
  }

  /** Chooses targets and runners. No task changes its target unless that has too many. */
  void place() {
    pull(candidate -> within(saidBy(candidate).warm()));
    pull(candidate -> within(saidBy(candidate).stored()));
    pull(
        candidate ->
            IntStream.range(0, tasks())
                .filter(task -> !Objects.equals(holders[task], owners[task])));
    pull(candidate -> IntStream.range(0, tasks()));
    for (int task = 0; task < tasks(); task++) {
      if (targets[task] == null) {
        targets[task] = holders[task];
      }
      runners[task] = chooseRunner(task);
    }
  }

  /** Lets each member with room take those of its wishes that no holder may keep. */
  private void pull(Function<MemberState, IntStream> wishes) {
    for (MemberState candidate : candidates) {
      for (var tasks = wishes.apply(candidate).iterator();
          room(candidate) > 0 && tasks.hasNext(); ) {
        int task = tasks.nextInt();
        MemberState holder = holders[task];
        if (targets[task] == null && (holder == null || room(holder) < 0)) {
          targets[task] = candidate;
          loads.merge(candidate, 1, Integer::sum);
          if (holder != null) {
            loads.merge(holder, -1, Integer::sum);
          }
        }
      }
    }
  }

  private MemberState chooseRunner(int task) {
    MemberState target = target(task);
    MemberState owner = owners[task];
    // An owner that is catching up keeps its task, but not one that has lost its disk.
    boolean catchingUp = target.equals(owner) && saidBy(target).stored().get(task);
    if (catchingUp || !saidBy(target).stateful() || saidBy(target).warm().get(task)) {
      return target;
    }
    MemberState runner =
        owner != null && saidBy(owner).warm().get(task)
            ? owner
            : candidates.stream()
                .filter(candidate -> saidBy(candidate).warm().get(task))
                // Workers of one process report at different moments, but share their stores.
                .filter(candidate -> !candidate.instance().equals(target.instance()))
                .min(Comparator.comparingInt(candidate -> candidate.lent))
                .orElse(target);
    runner.lent += runner.equals(target) ? 0 : 1;
    return runner.instance().equals(target.instance()) ? target : runner;
  }

  private IntStream within(BitSet tasks) {
    return tasks.stream().filter(task -> task < tasks());
  }

  private int load(MemberState candidate) {
    return loads.getOrDefault(candidate, 0);
  }

  private int room(MemberState candidate) {
    return tasks() / candidates.size() + (hasExtra(candidate) ? 1 : 0) - load(candidate);
  }
}
