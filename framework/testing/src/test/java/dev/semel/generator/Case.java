package dev.semel.generator;

import java.util.List;
import java.util.OptionalLong;

/**
 * All that one run depends on.
 *
 * @param nodes each after those that feed it
 * @param faults the seed of the simulator's faults, or none for a run without them
 */
record Case(
    List<Node> nodes, List<Sent> input, int partitions, Retries retries, OptionalLong faults) {
  /** {@code ofBad} is how often a bad value is tried again before it is a dead letter. */
  record Retries(long waitMillis, int ofBad) {}

  Case withNodes(List<Node> now) {
    return new Case(List.copyOf(now), input, partitions, retries, faults);
  }

  Case withInput(List<Sent> now) {
    return new Case(nodes, List.copyOf(now), partitions, retries, faults);
  }

  Case withPartitions(int now) {
    return new Case(nodes, input, now, retries, faults);
  }

  Case withFaults(OptionalLong now) {
    return new Case(nodes, input, partitions, retries, now);
  }

  Node node(String name) {
    return nodes.stream().filter(node -> node.name().equals(name)).findFirst().orElseThrow();
  }

  boolean isRead(String flow) {
    return nodes.stream().anyMatch(node -> node.inputs().contains(flow));
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder("Steps, with " + retries + ":\n");
    nodes.forEach(node -> text.append("  ").append(node).append('\n'));
    text.append("Input, over ").append(partitions).append(" partition(s):\n");
    input.forEach(sent -> text.append("  [%d] %s\n".formatted(sent.partition(partitions), sent)));
    return text + (faults.isEmpty() ? "No faults" : "Faults of the seed " + faults.getAsLong());
  }
}
