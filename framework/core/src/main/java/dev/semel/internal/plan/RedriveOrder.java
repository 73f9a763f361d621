package dev.semel.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.failure.Policies;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Tells which tables must judge a redriven record by its time.
 *
 * <p>A table knows the place of each dead letter that its own stage has read. It knows nothing of
 * one from before a shuffle, nor of what a window, a sort or a join of flows makes of one. A
 * table's own shuffle is different: that table has already judged the record, so it is a new
 * change.
 */
final class RedriveOrder {
  private final Map<Integer, Step> steps = new HashMap<>();
  private final Set<Integer> visited = new HashSet<>();
  private final Set<Integer> byTime = new HashSet<>();

  RedriveOrder(List<Stage> stages, Policies policies) {
    stages.forEach(stage -> stage.steps().forEach(step -> steps.put(step.id(), step)));
    if (policies.anyDeadLetters()) {
      steps.values().stream().filter(step -> step.has(Step.Fact.BEGINS_TABLE)).forEach(this::visit);
    }
  }

  /**
   * Returns whether a step is on the way from such a place to a table. A shuffle then says which of
   * its records are redriven, and a table keeps the times of its rows.
   */
  boolean byTime(int step) {
    return byTime.contains(step);
  }

  private boolean visit(Step step) {
    if (!visited.add(step.id())) {
      return byTime(step.id());
    }
    boolean found = false;
    for (int id : step.after()) {
      Step input = requireNonNull(steps.get(id));
      if (input.work() instanceof Step.Send || input.joinsFlows()) {
        visit(input);
        byTime.add(id);
        found = true;
      } else if (input.makesResults()) {
        found |= input.is(Timing.Trait.FIRES) && !input.is(Timing.Trait.TIMERS);
      } else if (!input.has(Step.Fact.RECEIVES_TABLE)) {
        found |= visit(input);
      }
    }
    if (found) {
      byTime.add(step.id());
    }
    return found;
  }
}
