package dev.semel.internal.adopt;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.Step;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells which of a pipeline's sources feed what, through any shuffles. */
final class Lineage {

  private final Map<Integer, Step> steps = new HashMap<>();

  private final List<String> tableTopics;

  Lineage(Plan plan) {
    tableTopics = plan.lineage().topics();
    plan.stages().forEach(stage -> stage.steps().forEach(step -> steps.put(step.id(), step)));
  }

  /** Returns the sources whose records reach a state, other than as the rows of a table. */
  Set<String> feeding(StateSpec state) {
    return sourcesOf(
        steps.values().stream()
            .filter(step -> keeps(step, kept -> kept.name().equals(state.name())))
            .map(Step::id));
  }

  /** Returns the sources that are tables, or fill that of a join. */
  Set<String> tables() {
    Set<String> tables =
        sourcesOf(
            steps.values().stream()
                .filter(Lineage::joinsTable)
                .map(join -> join.inputs().get(join.inputs().size() - 1).step()));
    tables.addAll(tableTopics);
    return tables;
  }

  private static boolean keeps(Step step, Predicate<StateSpec> test) {
    return step.work() instanceof Step.Operate work && work.states().stream().anyMatch(test);
  }

  /** The last input of such a step is its table. */
  private static boolean joinsTable(Step step) {
    return keeps(
        step,
        state ->
            state.kind() == StateKind.OtherJoin.AS_OF
                || state.kind() == StateKind.BuiltIn.JOINED_ROWS);
  }

  private Set<String> sourcesOf(Stream<Integer> ids) {
    Set<String> sources = new TreeSet<>();
    // A step's inputs have lower ids, so each is met once.
    TreeSet<Integer> open = ids.collect(Collectors.toCollection(TreeSet::new));
    while (!open.isEmpty()) {
      Step step = requireNonNull(steps.get(open.pollLast()));
      if (step.work() instanceof Step.Read read) {
        sources.add(read.topic().name());
      } else if (step.work() instanceof Step.Receive) {
        open.addAll(step.after());
      }
      step.inputs().stream()
          .limit(step.inputs().size() - (joinsTable(step) ? 1 : 0))
          .forEach(input -> open.add(input.step()));
    }
    return sources;
  }
}
