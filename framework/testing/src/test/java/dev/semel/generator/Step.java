package dev.semel.generator;

import dev.semel.Flow;
import dev.semel.generator.steps.Catalogue;
import dev.semel.testing.Simulation;

/**
 * One kind of step, told twice: how it is built on Semel's API, and what it means. Each is a
 * record, whose text is how a finding shows it. A new kind also needs a line in {@link Catalogue}.
 */
public interface Step {
  /** Returns how many flows it takes. */
  default int inputs() {
    return 1;
  }

  /**
   * Returns what its results are like.
   *
   * @throws Unfit if the API does not let it follow such flows
   */
  default Shape shape(Shape in, Shape other) {
    return in;
  }

  /** Adds it to the real pipeline, and returns its results, or null if it is a {@link Sink}. */
  Flow<String, String> build(Wiring at);

  /**
   * Does to a record what the manual says.
   *
   * @throws Unfit if the result is not a function of the input
   */
  void accept(Meaning at, Item item);

  /** As {@link #accept}, for a record of its second flow. */
  default void acceptOther(Meaning at, Item item) {
    accept(at, item);
  }

  /** Writes what it needs in Kafka before any input. */
  default void prepare(String name, Simulation simulation) {}
}
