package dev.semel.chaos.history;

import static dev.semel.chaos.workload.Finding.Kind.ABORTED_READ;
import static dev.semel.chaos.workload.Finding.Kind.DUPLICATE;
import static dev.semel.chaos.workload.Finding.Kind.LOSS;
import static dev.semel.chaos.workload.Finding.Kind.REORDERING;
import static dev.semel.chaos.workload.Finding.Kind.STALL;
import static dev.semel.chaos.workload.Finding.Kind.WRONG_STATE;

import dev.semel.chaos.workload.Finding;
import dev.semel.chaos.workload.Report;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/** Works out what the input below the committed offsets gives, and compares. It does no I/O. */
final class HistoryChecker {
  /**
   * What plain clients read from Kafka.
   *
   * @param offsets the group's committed offset in each partition of the input
   * @param outputs in their order within each partition
   * @param state what replaying the changelog gives
   * @param blocked the partitions that an open transaction kept from being read to their end
   */
  record Observed(
      Map<Integer, Long> offsets,
      List<Output> outputs,
      Map<String, Chain> state,
      List<String> blocked) {}

  private final Map<Long, Output> expected = new LinkedHashMap<>();
  private final Map<String, Chain> expectedState = new HashMap<>();
  private final List<Finding> findings = new ArrayList<>();

  private HistoryChecker() {}

  static Report check(List<Input> inputs, Set<Long> aborted, Observed observed) {
    var checker = new HistoryChecker();
    checker.replay(inputs, observed.offsets());
    checker.checkOutputs(observed.outputs(), aborted);
    checker.checkState(observed.state());
    observed.blocked().forEach(p -> checker.found(STALL, "a transaction stays open in " + p));
    return new Report(inputs.size(), aborted.size(), List.copyOf(checker.findings));
  }

  private void replay(List<Input> inputs, Map<Integer, Long> offsets) {
    Set<Integer> stalled = new HashSet<>();
    for (Input input : inputs) {
      if (input.offset() < offsets.getOrDefault(input.partition(), 0L)) {
        Chain next = expectedState.getOrDefault(input.key(), Chain.EMPTY).then(input.id());
        expected.put(input.id(), new Output(input.id(), input.key(), next));
        expectedState.compute(input.key(), (key, old) -> input.op() == Op.DELETE ? null : next);
      } else if (stalled.add(input.partition())) {
        found(STALL, "nothing is committed from " + input + " on");
      }
    }
  }

  private void checkOutputs(List<Output> outputs, Set<Long> aborted) {
    Set<Long> seen = new HashSet<>();
    Map<String, Long> latest = new HashMap<>();
    for (Output output : outputs) {
      Output right = expected.get(output.id());
      if (aborted.contains(output.id())) {
        found(ABORTED_READ, output + " comes from an aborted input");
      } else if (right == null) {
        found(WRONG_STATE, output + " has no input below the committed offsets");
      } else if (!seen.add(output.id())) {
        found(DUPLICATE, output + " is not the first for its input");
      } else if (latest.merge(output.key(), output.id(), Math::max) > output.id()) {
        found(REORDERING, output + " follows the output of input " + latest.get(output.key()));
      } else if (!output.equals(right)) {
        found(WRONG_STATE, output + " should be " + right);
      }
    }
    expected.values().stream()
        .filter(output -> !seen.contains(output.id()))
        .forEach(output -> found(LOSS, output + " is missing"));
  }

  private void checkState(Map<String, Chain> state) {
    Set<String> keys = new TreeSet<>(state.keySet());
    keys.addAll(expectedState.keySet());
    for (String key : keys) {
      Chain right = expectedState.get(key);
      if (!Objects.equals(state.get(key), right)) {
        found(WRONG_STATE, "the changelog has " + key + "=" + state.get(key) + ", not " + right);
      }
    }
  }

  private void found(Finding.Kind kind, String detail) {
    findings.add(new Finding(kind, detail));
  }
}
