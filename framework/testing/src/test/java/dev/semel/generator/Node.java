package dev.semel.generator;

import java.util.List;

/**
 * A step in its place.
 *
 * @param inputs the flows that it takes: a node's name, or {@link #restOf} one
 */
public record Node(String name, Step step, List<String> inputs, Trouble trouble) {
  private static final String REST = ".rest";

  /** Returns the name of the second flow of a branch. */
  static String restOf(String name) {
    return name + REST;
  }

  /** Returns the name of the node that a flow comes from. */
  static String makerOf(String flow) {
    return flow.replace(REST, "");
  }

  Node withInputs(List<String> now) {
    return new Node(name, step, now, trouble);
  }

  Node withTrouble(Trouble now) {
    return new Node(name, step, inputs, now);
  }

  @Override
  public String toString() {
    return name
        + " = "
        + step
        + (inputs.isEmpty() ? "" : " of " + String.join(", ", inputs))
        + trouble;
  }
}
