package dev.semel.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.key.KeyCodec;
import dev.semel.internal.key.KeySpace;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Finds out which of a stage's inputs meet in its state. Others may differ in any way. */
public final class KeySpaces {

  /** Steps that keep state per key, and the entries that reach them. */
  private record Group(Map<Integer, Step.Operate> steps, Set<Integer> entries) {
    Stream<StateSpec> states() {
      return steps.values().stream().flatMap(work -> work.states().stream());
    }

    boolean overlaps(Group other) {
      return !Collections.disjoint(entries, other.entries)
          || states().anyMatch(state -> other.states().anyMatch(state::equals));
    }
  }

  private KeySpaces() {}

  /** Returns those in which a key could be split. */
  public static List<KeySpace> guardedIn(Stage stage) {
    return allIn(stage).stream().filter(KeySpace::needsGuard).toList();
  }

  /** Returns the sources whose records find state by their keys. */
  public static List<String> keyedSourcesOf(Stage stage) {
    List<KeySpace> spaces = allIn(stage);
    return stage.sources().stream()
        .filter(source -> spaces.stream().anyMatch(space -> space.topics().contains(source)))
        .toList();
  }

  private static List<KeySpace> allIn(Stage stage) {
    Map<Integer, Step.Entry> entries = new HashMap<>();
    Map<Integer, Set<Integer>> reachedFrom = new HashMap<>();
    List<Group> groups = new ArrayList<>();
    for (Step step : stage.steps()) {
      Set<Integer> from = new HashSet<>();
      step.inputs().forEach(input -> from.addAll(reachedFrom.getOrDefault(input.step(), Set.of())));
      reachedFrom.put(step.id(), from);
      if (step.work() instanceof Step.Receive receive && receive.shuffle().replies()) {
        continue; // Its keys are those of another table.
      }
      if (step.work() instanceof Step.Entry entry) {
        entries.put(step.id(), entry);
        from.add(step.id());
      } else if (step.work() instanceof Step.Operate work
          && work.states().stream().anyMatch(KeySpaces::keyed)) {
        Group group = new Group(new TreeMap<>(Map.of(step.id(), work)), new HashSet<>(from));
        for (Group earlier : groups.stream().filter(group::overlaps).toList()) {
          group.steps.putAll(earlier.steps);
          group.entries.addAll(earlier.entries);
          groups.remove(earlier);
        }
        groups.add(group);
      }
    }
    return groups.stream().map(group -> spaceOf(stage, group, entries, reachedFrom)).toList();
  }

  private static KeySpace spaceOf(
      Stage stage,
      Group group,
      Map<Integer, Step.Entry> entries,
      Map<Integer, Set<Integer>> reachedFrom) {
    List<Step.Entry> inputs =
        group.entries.stream().sorted().map(id -> requireNonNull(entries.get(id))).toList();
    return new KeySpace(
        stage.name(),
        inputs.stream()
            .map(entry -> new KeyCodec(entry.topic().name(), entry.topic().keys()))
            .toList(),
        inputs.stream()
            .filter(Step.Receive.class::isInstance)
            .map(entry -> entry.topic().name())
            .sorted()
            .toList(),
        Set.copyOf(group.steps.keySet()),
        group.states().filter(KeySpaces::keyed).map(StateSpec::name).distinct().toList(),
        group.steps.entrySet().stream()
            .anyMatch(
                step ->
                    step.getValue().states().stream().anyMatch(KeySpaces::isJoin)
                        && group.entries.equals(reachedFrom.get(step.getKey()))),
        group.states().filter(KeySpaces::keyed).anyMatch(KeySpaces::fires));
  }

  private static boolean keyed(StateSpec state) {
    return state.kind().keys() != StateKind.Keys.NONE;
  }

  private static boolean isJoin(StateSpec state) {
    return state.kind() instanceof StateKind.Join;
  }

  private static boolean fires(StateSpec state) {
    return state.kind().keys() != StateKind.Keys.STORED;
  }

  /** Returns whether a state's cells lie under records' keys, if under any but the empty one. */
  public static boolean storedByKey(StateSpec state) {
    return keyed(state) && state.kind().keys() != StateKind.Keys.EMITTED;
  }
}
