package dev.semel.generator;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Takes away from a case for as long as it goes on differing in the same way. */
final class Shrinker {
  private static final int MAX_TRIALS = 1_500;

  /** Any change to a case changes what its faults hit, so a few other seeds get a try too. */
  private static final int OTHER_SCHEDULES = 2;

  private static final int SCHEDULES_FOR_FEWER_FAULTS = 30;

  private Finding best;
  private int trials;

  private Shrinker(Finding finding) {
    best = finding;
  }

  static Finding shrink(Finding finding) {
    Shrinker shrinker = new Shrinker(finding);
    for (Finding before = null; !shrinker.best.equals(before); ) {
      before = shrinker.best;
      shrinker.dropFaults();
      shrinker.dropSteps();
      shrinker.dropInput();
      shrinker.dropTrouble();
      shrinker.simplifyInput();
    }
    shrinker.lessenFaults();
    return shrinker.best;
  }

  private void dropFaults() {
    if (best.of().faults().isPresent()) {
      attempt(best.of().withFaults(OptionalLong.empty()));
    }
  }

  private void lessenFaults() {
    for (int seed = 1;
        best.of().faults().isPresent() && seed <= SCHEDULES_FOR_FEWER_FAULTS;
        seed++) {
      differs(best.of().withFaults(OptionalLong.of(seed)))
          .filter(other -> other.faults() < best.faults())
          .ifPresent(other -> best = other);
    }
  }

  private void dropSteps() {
    List<Node> nodes = best.of().nodes();
    for (int i = nodes.size() - 1; i >= 0; i--) {
      String name = nodes.get(i).name();
      for (int input = 0; input < 2; input++) {
        Optional<Node> node =
            best.of().nodes().stream().filter(one -> one.name().equals(name)).findFirst();
        if (node.isPresent() && input < node.get().inputs().size()) {
          attempt(without(best.of(), name, node.get().inputs().get(input)));
        }
      }
    }
  }

  /** Gives a node's readers another flow, and drops all that then leads to no sink. */
  private static Case without(Case of, String name, String instead) {
    List<Node> kept = new ArrayList<>();
    Set<String> needed = new HashSet<>();
    for (int i = of.nodes().size() - 1; i >= 0; i--) {
      Node node = of.nodes().get(i);
      if (!node.name().equals(name)
          && (node.step() instanceof Sink || needed.contains(node.name()))) {
        List<String> inputs =
            node.inputs().stream()
                .map(flow -> Node.makerOf(flow).equals(name) ? instead : flow)
                .toList();
        inputs.forEach(flow -> needed.add(Node.makerOf(flow)));
        kept.add(0, node.withInputs(inputs));
      }
    }
    return of.withNodes(kept)
        .withInput(of.input().stream().filter(sent -> needed.contains(sent.topic())).toList());
  }

  private void dropInput() {
    for (int length = best.of().input().size() / 2; length > 0; length /= 2) {
      for (int end = best.of().input().size(); end >= length; end -= length) {
        List<Sent> fewer = new ArrayList<>(best.of().input());
        fewer.subList(end - length, end).clear();
        attempt(best.of().withInput(fewer));
      }
    }
  }

  private void dropTrouble() {
    for (int i = 0; i < best.of().nodes().size(); i++) {
      change(i, trouble -> Trouble.NONE);
      change(
          i, trouble -> new Trouble(trouble.flakyOneIn(), trouble.runs(), 0, trouble.ownPolicy()));
      change(i, trouble -> new Trouble(0, "", trouble.badOneIn(), trouble.ownPolicy()));
      change(
          i,
          trouble -> new Trouble(trouble.flakyOneIn(), trouble.runs(), trouble.badOneIn(), false));
      // If every value is flaky, no step need stay only for the values that it makes.
      change(
          i,
          trouble ->
              new Trouble(
                  Math.min(1, trouble.flakyOneIn()),
                  trouble.runs(),
                  trouble.badOneIn(),
                  trouble.ownPolicy()));
    }
  }

  private void change(int index, UnaryOperator<Trouble> simpler) {
    List<Node> nodes = new ArrayList<>(best.of().nodes());
    Node node = nodes.get(index);
    nodes.set(index, node.withTrouble(simpler.apply(node.trouble())));
    attempt(best.of().withNodes(nodes));
  }

  private void simplifyInput() {
    attempt(best.of().withPartitions(1));
    for (int i = 0; i < best.of().input().size(); i++) {
      List<Sent> input = new ArrayList<>(best.of().input());
      Sent sent = input.get(i);
      input.set(i, new Sent(sent.topic(), sent.key(), sent.value(), sent.time(), false));
      attempt(best.of().withInput(input));
    }
  }

  private void attempt(Case smaller) {
    if (smaller.equals(best.of()) || smaller.nodes().isEmpty() || trials >= MAX_TRIALS) {
      return;
    }
    Optional<Finding> finding = differs(smaller);
    for (int other = 0;
        finding.isEmpty() && smaller.faults().isPresent() && other < OTHER_SCHEDULES;
        other++) {
      finding = differs(smaller.withFaults(OptionalLong.of(trials)));
    }
    finding.ifPresent(found -> best = found);
  }

  private Optional<Finding> differs(Case candidate) {
    trials++;

    try {
      return Trial.run(candidate).filter(finding -> finding.kind() == best.kind());
    } catch (Unfit e) {
      return Optional.empty();
    }
  }
}
