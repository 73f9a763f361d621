package dev.semel.generator;

import dev.semel.generator.steps.ShuffleStep;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The shape of each flow of a case, and the stages that its steps fall into. */
final class Layout {
  private final Map<String, Shape> taken = new HashMap<>();
  private final Map<String, Shape> made = new HashMap<>();

  private final Map<String, Set<String>> feeders = new HashMap<>();

  /** For each node, the sources and shuffles that its results' stage reads. */
  private final Map<String, Set<Node>> stages = new HashMap<>();

  /** Throws {@link Unfit} if Semel would refuse the pipeline. */
  Layout(Case of) {
    for (Node node : of.nodes()) {
      List<Shape> in = node.inputs().stream().map(this::of).toList();
      Shape first = in.isEmpty() ? Shape.ofTopic(node.name()) : in.get(0);
      Shape last = in.isEmpty() ? first : in.get(in.size() - 1);
      taken.put(node.name(), first.merge(last));
      made.put(node.name(), node.step().shape(first, last));
      place(node);
      Set<String> before = new HashSet<>();
      for (String flow : node.inputs()) {
        before.add(Node.makerOf(flow));
        before.addAll(feeders.get(Node.makerOf(flow)));
      }
      feeders.put(node.name(), before);
    }
    for (Node node : of.nodes()) {
      if (node.step() instanceof ShuffleStep shuffle) {
        Set<Node> stage = stageOf(node.name());
        Unfit.unless(shuffle.partitions() == 0 || stage.size() == 1, "equal partition counts");
        Unfit.unless(!fedBy(node, stage, new HashSet<>()), "no flow that meets its own shuffle");
      }
    }
  }

  private void place(Node node) {
    Set<Node> entries = new HashSet<>();
    if (node.inputs().isEmpty() || node.step() instanceof ShuffleStep) {
      entries.add(node);
    } else {
      node.inputs().forEach(flow -> entries.addAll(stageOf(flow)));
      stages.replaceAll((name, stage) -> entries.containsAll(stage) ? entries : stage);
    }
    stages.put(node.name(), entries);
  }

  private boolean fedBy(Node entry, Set<Node> stage, Set<Node> seen) {
    if (entry.inputs().isEmpty() || !seen.add(entry)) {
      return false;
    }
    Set<Node> sender = stageOf(entry.inputs().get(0));
    return sender.equals(stage) || sender.stream().anyMatch(next -> fedBy(next, stage, seen));
  }

  private Set<Node> stageOf(String flow) {
    return stages.get(Node.makerOf(flow));
  }

  Shape of(String flow) {
    return made.get(Node.makerOf(flow));
  }

  /** Returns the shape of all that a node takes. */
  Shape into(Node node) {
    return taken.get(node.name());
  }

  boolean feeds(Node earlier, Node later) {
    return feeders.get(later.name()).contains(earlier.name());
  }

  long longestLag() {
    return made.values().stream().mapToLong(Shape::lag).max().orElse(0);
  }
}
