package dev.semel.internal.plan;

import dev.semel.internal.state.StateSpec;
import java.util.List;
import java.util.stream.Stream;

/**
 * Steps that run together, each task on one partition number of all the stage's inputs.
 *
 * @param steps in rising order of id, so each comes after its inputs
 */
public record Stage(String name, List<Step> steps) {
  public Stage {
    steps = List.copyOf(steps);
  }

  /** Returns the topics that the stage reads, sorted. */
  public List<String> inputs() {
    return work(Step.Read.class).map(read -> read.topic().name()).sorted().toList();
  }

  /** Returns the topics that the stage is known to write. */
  public List<String> outputs() {
    return work(Step.Operate.class).flatMap(work -> work.outputs().stream()).distinct().toList();
  }

  public List<StateSpec> states() {
    return work(Step.Operate.class).flatMap(work -> work.states().stream()).distinct().toList();
  }

  public boolean stateful() {
    return !states().isEmpty();
  }

  private <T> Stream<T> work(Class<T> kind) {
    return steps.stream().map(Step::work).filter(kind::isInstance).map(kind::cast);
  }
}
