package dev.semel.internal.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.state.StateSpec;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells where the rows of a plan's tables come from. Immutable. */
public final class TableLineage {
  private final Map<Integer, Step> steps = new TreeMap<>();

  TableLineage(List<Stage> stages) {
    stages.forEach(stage -> stage.steps().forEach(step -> steps.put(step.id(), step)));
  }

  boolean any() {
    return steps.values().stream().anyMatch(step -> step.has(Step.Fact.BEGINS_TABLE));
  }

  /** Returns the sources that are read as tables. */
  public List<String> topics() {
    return steps.values().stream().flatMap(step -> Stream.ofNullable(topicOf(step))).toList();
  }

  /** Returns whether a table is written to the topic. */
  public boolean writes(String topic) {
    return steps.values().stream()
        .anyMatch(
            step ->
                step.has(Step.Fact.WRITES_TABLE)
                    && ((Step.Operate) step.work()).outputs().contains(topic));
  }

  private @Nullable String topicOf(Step step) {
    return step.has(Step.Fact.READS_TABLE)
            && step(step.after().get(0)).work() instanceof Step.Read read
        ? read.topic().name()
        : null;
  }

  /**
   * Where a table begins.
   *
   * @param topic null if it is made of a flow
   * @param state one that has been stored ever since
   */
  public record Root(@Nullable String topic, String state) {}

  /**
   * Returns the tables of which a state must have had every row.
   *
   * @param stored says whether a root's state is stored. A table of a flow that is new has only as
   *     many rows as the tables before it give
   */
  public List<Root> rootsOf(StateSpec state, Predicate<String> stored) {
    return upstream(
            endsOf(state),
            step -> !step.has(Step.Fact.BEGINS_TABLE) || !stored.test(statesOf(step).get(0).name()))
        .filter(step -> step.has(Step.Fact.BEGINS_TABLE))
        .map(step -> new Root(topicOf(step), statesOf(step).get(0).name()))
        .toList();
  }

  /** Names the tables whose rows a state is made of, left before right. */
  List<String> tablesOf(StateSpec state) {
    Set<Integer> reached = new LinkedHashSet<>();
    endsOf(state).forEach(end -> reach(end, reached));
    return reached.stream()
        .map(this::step)
        .filter(step -> step.has(Step.Fact.BEGINS_TABLE))
        .map(step -> requireNonNullElse(topicOf(step), "a flow"))
        .toList();
  }

  private void reach(int id, Set<Integer> reached) {
    if (reached.add(id) && !step(id).has(Step.Fact.BEGINS_TABLE)) {
      step(id).after().forEach(earlier -> reach(earlier, reached));
    }
  }

  /** Returns the steps that give a state the rows which it needs all of. */
  private List<Integer> endsOf(StateSpec state) {
    return steps.values().stream()
        .filter(step -> step.has(Step.Fact.NEEDS_ALL_ROWS) && statesOf(step).contains(state))
        .map(step -> step.has(Step.Fact.AWAITS_TABLE) ? lastInputOf(step) : step.id())
        .toList();
  }

  List<AwaitedTable> awaited() {
    List<AwaitedTable> tables = new ArrayList<>();
    for (Step join : steps.values()) {
      if (join.has(Step.Fact.AWAITS_TABLE)) {
        List<String> table = topicsBefore(lastInputOf(join));
        List<String> flow = topicsBefore(join.after().get(0));
        int last = table.size() - 1;
        tables.add(
            new AwaitedTable(flow.get(flow.size() - 1), table.get(last), table.subList(0, last)));
      }
    }
    return List.copyOf(tables);
  }

  /** Returns some steps and all that feed them. */
  BitSet feedersOf(List<Integer> ends) {
    BitSet feeders = new BitSet();
    upstream(ends, step -> true).forEach(step -> feeders.set(step.id()));
    return feeders;
  }

  /** Returns the steps that give the rows which flows are joined to. */
  List<Integer> awaitedSteps() {
    return steps.values().stream()
        .filter(join -> join.has(Step.Fact.AWAITS_TABLE))
        .map(TableLineage::lastInputOf)
        .toList();
  }

  private List<String> topicsBefore(int end) {
    return upstream(List.of(end), step -> true)
        .map(Step::work)
        .filter(Step.Entry.class::isInstance)
        .map(work -> ((Step.Entry) work).topic().name())
        .toList();
  }

  /** Returns some steps and those that feed them, in order, as far as the test lets it go on. */
  private Stream<Step> upstream(List<Integer> ends, Predicate<Step> goesOn) {
    Set<Integer> found = new TreeSet<>();
    for (Deque<Integer> left = new ArrayDeque<>(ends); !left.isEmpty(); ) {
      Step step = step(left.pop());
      if (found.add(step.id()) && goesOn.test(step)) {
        left.addAll(step.after());
      }
    }
    return found.stream().map(this::step);
  }

  private Step step(int id) {
    return requireNonNull(steps.get(id));
  }

  private static int lastInputOf(Step step) {
    return step.after().get(step.after().size() - 1);
  }

  private static List<StateSpec> statesOf(Step step) {
    return step.work() instanceof Step.Operate work ? work.states() : List.of();
  }
}
