package dev.semel.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.failure.Policies;
import dev.semel.internal.operator.Route;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.watermark.Horizon;
import dev.semel.internal.watermark.InputClock;
import dev.semel.internal.watermark.TaskClock;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Works out, for one task, what feeds each step and what it must wait for. */
public final class RouteMap {
  /**
   * A table that this task joins.
   *
   * @param clock its time for the join
   * @param own how far its own inputs have come
   * @param feeders the steps whose results may be its rows
   * @param followers the join, and the later steps that pass nothing on before the table's time
   */
  public record Table(
      JoinedTable plan,
      InputClock clock,
      Horizon own,
      Horizon stream,
      BitSet feeders,
      BitSet followers) {}

  private final List<Step> steps;
  private final Policies policies;
  private final RedriveOrder redrives;
  private final SharingAnalysis sharing;
  private final Map<Integer, BitSet> feeders = new HashMap<>();
  private final Map<Integer, BitSet> beforeState = new HashMap<>();
  private final Map<Integer, Horizon> horizons = new HashMap<>();
  private final Map<Integer, Horizon> horizonsAfter = new HashMap<>();
  private final Map<Integer, BitSet> awaited = new HashMap<>();
  private final List<Table> tables = new ArrayList<>();

  public RouteMap(Plan plan, Stage stage, TaskClock clock) {
    steps = stage.steps();
    policies = plan.policies();
    redrives = plan.redriveOrder();
    sharing = new SharingAnalysis(stage);
    for (Step step : steps) {
      for (JoinedTable table : plan.joinedTables()) {
        if (table.join() == step.id()) {
          addTable(table, step, clock.addTable());
        }
      }
      noteInputs(step, clock);
    }
    for (int i = steps.size() - 1; i >= 0; i--) {
      noteAwaited(steps.get(i));
    }
  }

  private void addTable(JoinedTable table, Step join, InputClock clock) {
    Horizon own = requireNonNull(horizonsAfter.remove(table.step()));
    tables.add(
        new Table(
            table,
            clock,
            own,
            horizonBefore(join),
            requireNonNull(feeders.get(table.step())),
            followersOf(join)));
    horizonsAfter.put(table.step(), Horizon.ofTable(clock));
  }

  private BitSet followersOf(Step join) {
    BitSet followers = new BitSet();
    BitSet reached = new BitSet();
    followers.set(join.id());
    reached.set(join.id());
    for (Step step : steps) {
      if (step.inputs().stream().anyMatch(input -> reached.get(input.step()))) {
        reached.set(step.id());
        boolean onlyFires = step.is(Timing.Trait.FIRES) && step.is(Timing.Trait.DEFERS);
        followers.set(
            step.id(),
            onlyFires || step.inputs().stream().allMatch(input -> followers.get(input.step())));
      }
    }
    return followers;
  }

  /** A stage without state has only the steps of one input, so some of a step's may be missing. */
  private Horizon horizonBefore(Step step) {
    return step.inputs().stream()
        .map(input -> horizonsAfter.getOrDefault(input.step(), Horizon.NONE))
        .reduce(Horizon.NONE, Horizon::and);
  }

  private void noteInputs(Step step, TaskClock clock) {
    BitSet all = new BitSet();
    for (Step.Exit input : step.inputs()) {
      all.set(input.step());
      all.or(feeders.getOrDefault(input.step(), all));
    }
    feeders.put(step.id(), all);
    beforeState.put(step.id(), step.makesResults() ? all : feedersBeforeState(step));
    InputClock own =
        step.work() instanceof Step.Entry entry ? clock.input(entry.topic().name()) : null;
    Horizon horizon = own == null ? horizonBefore(step) : Horizon.of(List.of(own));
    horizons.put(step.id(), horizon);
    horizonsAfter.put(step.id(), horizon.delayedBy(step.timing().delayMillis()));
  }

  /** Returns the steps whose results reach one through state that makes others of them. */
  private BitSet feedersBeforeState(Step step) {
    BitSet before = new BitSet();
    step.inputs().forEach(input -> before.or(beforeState.getOrDefault(input.step(), before)));
    return before;
  }

  /** Follows the same for all later steps. */
  private void noteAwaited(Step step) {
    BitSet own = awaitedBy(step.id());
    BitSet onEntry = watchedBy(step);
    if (!step.is(Timing.Trait.DEFERS)) {
      onEntry.or(own);
    }
    if (step.is(Timing.Trait.TIMERS)) {
      own.or(onEntry);
    }
    step.inputs().forEach(input -> awaitedBy(input.step()).or(onEntry));
  }

  private BitSet awaitedBy(int step) {
    return awaited.computeIfAbsent(step, unused -> new BitSet());
  }

  /**
   * Returns the steps whose firings this one can tell from its records, by its timers or its state.
   */
  private BitSet watchedBy(Step step) {
    BitSet watched = new BitSet();
    for (Step other : steps) {
      if (other.id() == step.id()
          ? step.is(Timing.Trait.TIMERS)
          : !Collections.disjoint(statesOf(step), statesOf(other))) {
        watched.set(other.id());
        watched.or(requireNonNull(feeders.get(other.id())));
      }
    }
    return watched;
  }

  private static List<String> statesOf(Step step) {
    return step.work() instanceof Step.Operate work
        ? work.states().stream().map(StateSpec::name).toList()
        : List.of();
  }

  Route of(Step step) {
    BitSet direct = (BitSet) requireNonNull(feeders.get(step.id())).clone();
    direct.andNot(feedersBeforeState(step));
    if (step.has(Step.Fact.BEGINS_TABLE)) {
      direct.andNot(feedersOfEarlierTable(step));
    }
    return new Route(
        step.name(),
        requireNonNull(feeders.get(step.id())),
        direct,
        awaitedBy(step.id()),
        requireNonNull(horizons.get(step.id())),
        sharing.sharingOf(step.id(), policies.anyDeadLetters() || policies.mayRetry(step.id())),
        steps.stream().anyMatch(earlier -> feeds(earlier, step) && dependsOnTiming(earlier)),
        redrives.byTime(step.id()));
  }

  /**
   * Returns the steps that feed a table whose changes are all that reaches a step. That table
   * judges their redriven records. A call ends the search, since a record that has waited for one
   * no longer says where it was redriven.
   */
  private BitSet feedersOfEarlierTable(Step step) {
    for (Step input : steps) {
      if (step.after().equals(List.of(input.id())) && !input.calls()) {
        return input.has(Step.Fact.BEGINS_TABLE) || input.has(Step.Fact.RECEIVES_TABLE)
            ? requireNonNull(feeders.get(input.id()))
            : feedersOfEarlierTable(input);
      }
    }
    return new BitSet();
  }

  private boolean feeds(Step earlier, Step step) {
    return requireNonNull(feeders.get(step.id())).get(earlier.id());
  }

  /**
   * What follows state, a table or a commit's end may come of other records, or in another shape,
   * after a crash.
   */
  private static boolean dependsOnTiming(Step step) {
    return step.work() instanceof Step.Operate work
        && (step.has(Step.Fact.COALESCES)
            || !work.tables().isEmpty()
            || work.states().stream().anyMatch(state -> state.kind() != StateKind.BuiltIn.CALLS));
  }

  public List<Table> tables() {
    return tables;
  }
}
