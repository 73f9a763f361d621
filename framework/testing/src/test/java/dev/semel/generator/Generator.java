package dev.semel.generator;

import dev.semel.generator.steps.BranchStep;
import dev.semel.generator.steps.Catalogue;
import dev.semel.generator.steps.ReadStep;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/**
 * Makes the case of a seed. The input comes first. Steps are then tried at random, and each stays
 * if the interpreter finds that it has results, and that they are a function of that input.
 */
final class Generator {
  private static final int MAX_TRIES = 60;

  private final Dice dice;
  private final Catalogue catalogue;

  /** One step in so many has code that throws; none if it is 0. */
  private final int troubledOneIn;

  private Case made;

  private Generator(long seed) {
    dice = new Dice(seed);
    catalogue = new Catalogue(dice);
    troubledOneIn = dice.oneOf(List.of(0, 1, 2, 2, 2, 3, 3, 5));
    List<Node> sources = new ArrayList<>();
    for (String name : List.of("a", "b", "c").subList(0, dice.oneOf(List.of(1, 1, 1, 2, 2, 3)))) {
      sources.add(source(name));
    }
    int partitions = 1 + dice.below(3);
    Case.Retries retries = new Case.Retries(dice.oneOf(List.of(1, 20, 300)), dice.below(3));
    OptionalLong faults = dice.oneIn(5) ? OptionalLong.empty() : OptionalLong.of(seed);
    while (made == null) {
      keepIfFit(
          new Case(sources, Inputs.of(sources, partitions, dice), partitions, retries, faults),
          "a");
    }
    for (Node source : sources) {
      if (troubledOneIn > 0 && dice.oneIn(5)) {
        List<Node> nodes = new ArrayList<>(made.nodes());
        nodes.set(nodes.indexOf(source), source.withTrouble(trouble()));
        keepIfFit(made.withNodes(nodes), source.name());
      }
    }
  }

  static Case caseOf(long seed) {
    return new Generator(seed).grow();
  }

  private Node source(String name) {
    ReadStep.Clock clock =
        dice.oneIn(10)
            ? ReadStep.Clock.NONE
            : dice.oneIn(3) ? ReadStep.Clock.TIMESTAMP : ReadStep.Clock.FIELD;
    return new Node(name, new ReadStep(clock, 15L * dice.below(4)), List.of(), Trouble.NONE);
  }

  private Case grow() {
    int size = made.nodes().size() + 2 + dice.below(8);
    for (int tries = 0; tries < MAX_TRIES && made.nodes().size() < size; tries++) {
      tryToAdd(catalogue.run(), pickFlow());
    }
    for (String flow : looseEnds()) {
      while (!made.isRead(flow)) {
        tryToAdd(List.of(catalogue.sink()), flow);
      }
    }
    return made;
  }

  private List<String> flows() {
    List<String> flows = new ArrayList<>();
    for (Node node : made.nodes()) {
      if (node.step() instanceof BranchStep) {
        flows.add(Node.restOf(node.name()));
      }
      if (!(node.step() instanceof Sink)) {
        flows.add(node.name());
      }
    }
    return flows;
  }

  private List<String> looseEnds() {
    return flows().stream().filter(flow -> !made.isRead(flow)).toList();
  }

  private String pickFlow() {
    return dice.oneOf(dice.oneIn(5) || looseEnds().isEmpty() ? flows() : looseEnds());
  }

  private void tryToAdd(List<Step> run, String after) {
    List<Node> nodes = new ArrayList<>(made.nodes());
    String last = after;
    for (Step step : run) {
      List<String> inputs = step.inputs() == 1 ? List.of(last) : List.of(last, otherThan(last));
      last = step.getClass().getSimpleName().replace("Step", "") + nodes.size();
      nodes.add(new Node(last, step, inputs, trouble()));
    }
    keepIfFit(made.withNodes(nodes), last);
  }

  private String otherThan(String flow) {
    List<String> others = flows().stream().filter(other -> !other.equals(flow)).toList();
    String picked = pickFlow();
    return picked.equals(flow) && !others.isEmpty() ? dice.oneOf(others) : picked;
  }

  private void keepIfFit(Case candidate, String newest) {
    try {
      Expected expected = Interpreter.run(candidate);
      if (candidate.node(newest).step() instanceof Sink
          || expected.traffic.getOrDefault(newest, 0) > 1) {
        made = candidate;
      }
    } catch (Unfit e) {
      // Another is tried in its place.
    }
  }

  private Trouble trouble() {
    if (troubledOneIn == 0 || !dice.oneIn(troubledOneIn)) {
      return Trouble.NONE;
    }
    return new Trouble(
        dice.oneOf(List.of(0, 2, 4, 4, 8, 8)),
        dice.oneOf(List.of("x", "xx", "xx", "xxx", "xxxx", ".xx", "x.xx")),
        dice.oneIn(4) ? 5 + dice.below(10) : 0,
        dice.oneIn(3));
  }
}
