package dev.semel.chaos.history;

import static dev.semel.chaos.workload.Finding.Kind.ABORTED_READ;
import static dev.semel.chaos.workload.Finding.Kind.DUPLICATE;
import static dev.semel.chaos.workload.Finding.Kind.LOSS;
import static dev.semel.chaos.workload.Finding.Kind.REORDERING;
import static dev.semel.chaos.workload.Finding.Kind.STALL;
import static dev.semel.chaos.workload.Finding.Kind.WRONG_STATE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.chaos.workload.Finding;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Each test spoils one thing in a right result. Input 2 was aborted, and input 4 deletes b. */
class HistoryCheckerTest {
  private final List<Input> inputs =
      new ArrayList<>(
          List.of(
              new Input(0, "a", Op.ADD, 0, 0),
              new Input(1, "a", Op.ADD, 0, 1),
              new Input(3, "b", Op.ADD, 1, 0),
              new Input(4, "b", Op.DELETE, 1, 1)));
  private final List<Output> outputs =
      new ArrayList<>(
          List.of(
              new Output(0, "a", chain(0)),
              new Output(1, "a", chain(0, 1)),
              new Output(3, "b", chain(3)),
              new Output(4, "b", chain(3, 4))));
  private final Map<Integer, Long> offsets = new HashMap<>(Map.of(0, 4L, 1, 2L));
  private final Map<String, Chain> state = new HashMap<>(Map.of("a", chain(0, 1)));
  private final List<String> blocked = new ArrayList<>();

  @Test
  void aRightResultHasNoFindingsWhateverTheOrderBetweenKeys() {
    assertThat(found()).isEmpty();
    Collections.swap(outputs, 1, 2);
    assertThat(found()).isEmpty();
  }

  @Test
  void aMissingOutputBelowTheCommittedOffsetIsLoss() {
    outputs.remove(3);
    assertThat(found()).containsExactly(LOSS);
  }

  @Test
  void aSecondOutputOfAnInputIsADuplicate() {
    outputs.add(outputs.get(0));
    assertThat(found()).containsExactly(DUPLICATE);
  }

  @Test
  void swappedOutputsOfAKeyAreReordering() {
    Collections.swap(outputs, 0, 1);
    assertThat(found()).containsExactly(REORDERING);
  }

  @Test
  void anOutputOfAnAbortedInputIsAnAbortedRead() {
    outputs.add(new Output(2, "a", chain(0, 1, 2)));
    assertThat(found()).containsExactly(ABORTED_READ);
  }

  @Test
  void theRightCountOfAnotherHistoryIsWrongState() {
    outputs.set(1, new Output(1, "a", chain(1, 0)));
    assertThat(found()).containsExactly(WRONG_STATE);
  }

  @Test
  void anOutputWhoseInputIsNotCommittedIsWrongState() {
    outputs.add(new Output(9, "c", chain(9)));
    assertThat(found()).containsExactly(WRONG_STATE);
  }

  @Test
  void aStaleAMissingOrAnUndeletedChangelogEntryIsWrongState() {
    state.put("a", chain(0));
    assertThat(found()).containsExactly(WRONG_STATE);
    state.clear();
    assertThat(found()).containsExactly(WRONG_STATE);
    state.putAll(Map.of("a", chain(0, 1), "b", chain(3)));
    assertThat(found()).containsExactly(WRONG_STATE);
  }

  @Test
  void inputBeyondTheCommittedOffsetIsAStallAndNotLoss() {
    inputs.add(new Input(5, "b", Op.ADD, 1, 2));
    assertThat(found()).containsExactly(STALL);
  }

  @Test
  void aTransactionThatStaysOpenIsAStall() {
    blocked.add("out-0");
    assertThat(found()).containsExactly(STALL);
  }

  private Set<Finding.Kind> found() {
    var observed = new HistoryChecker.Observed(offsets, outputs, state, blocked);
    return HistoryChecker.check(inputs, Set.of(2L), observed).kinds();
  }

  private static Chain chain(long... ids) {
    Chain chain = Chain.EMPTY;
    for (long id : ids) {
      chain = chain.then(id);
    }
    return chain;
  }
}
