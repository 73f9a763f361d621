package dev.semel.internal.plan;

import dev.semel.internal.operator.Sharing;
import dev.semel.internal.state.Immutability;
import dev.semel.internal.state.StateSpec;
import java.util.List;

/** Works out a step's {@link Sharing} from its states and the steps around it. */
final class SharingAnalysis {
  private final List<Step> steps;

  SharingAnalysis(Stage stage) {
    this.steps = stage.steps();
  }

  Sharing sharingOf(int id, boolean policies) {
    Step step = byId(id);
    List<StateSpec> states = statesOf(step);
    boolean mutable = states.stream().anyMatch(SharingAnalysis::mayHoldMutable);
    return new Sharing(
        mutable && !followsOnlyEntries(step),
        mutable,
        followersOf(id).stream().allMatch(next -> next.has(Step.Fact.COALESCES))
            && steps.stream()
                .noneMatch(
                    other ->
                        other.id() != id && statesOf(other).stream().anyMatch(states::contains)),
        policies);
  }

  /** A value has then just been decoded, and no earlier step can have kept a part of it. */
  private boolean followsOnlyEntries(Step step) {
    return step.inputs().stream()
        .allMatch(input -> byId(input.step()).work() instanceof Step.Entry);
  }

  private static boolean mayHoldMutable(StateSpec state) {
    Object initial = state.initial();
    return initial == null || !Immutability.holdsForAllLike(initial);
  }

  /** Returns those that hold the author's objects. */
  private static List<StateSpec> statesOf(Step step) {
    return step.work() instanceof Step.Operate work
        ? work.states().stream().filter(StateSpec::plain).toList()
        : List.of();
  }

  private List<Step> followersOf(int id) {
    return steps.stream()
        .filter(step -> step.inputs().stream().anyMatch(input -> input.step() == id))
        .toList();
  }

  private Step byId(int id) {
    return steps.stream().filter(step -> step.id() == id).findFirst().orElseThrow();
  }
}
