package dev.semel.internal.plan;

import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.TopicSpec;
import dev.semel.internal.operator.Wiring;
import dev.semel.internal.state.StateSpec;
import java.util.List;
import java.util.function.Function;

/**
 * One step as the author described it. Nothing durable depends on its id or its name.
 *
 * @param id its place in the graph; a step's inputs all have lower ids
 * @param name what errors call it
 */
public record Step(int id, String name, List<Exit> inputs, Work work) {
  /** The most exits that a step has. */
  static final int MAX_EXITS = 2;

  /** One of a step's exits. */
  public record Exit(int step, int index) {}

  /** What a step does. */
  public sealed interface Work {}

  /** Reads a topic. */
  public record Read(TopicSpec topic) implements Work {}

  /**
   * Runs an operator.
   *
   * @param states the states that it uses
   * @param outputs the topics that it is known to write before it runs
   */
  public record Operate(
      Function<Wiring, Operator> factory, List<StateSpec> states, List<String> outputs)
      implements Work {}
}
