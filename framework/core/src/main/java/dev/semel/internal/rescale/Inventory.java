package dev.semel.internal.rescale;

import dev.semel.internal.model.Partitioning;
import dev.semel.internal.move.Entry;
import dev.semel.internal.move.Mover;
import dev.semel.internal.state.StateSpec;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What the tasks of one stage hold, as its movers describe it: a checksum for each step. */
final class Inventory {
  /** Hears of a key that is in another task than its hash gives. */
  interface Misplacement {
    RuntimeException of(String step, byte[] key, int task);
  }

  private final int tasks;
  private final Misplacement misplacement;
  private final Map<String, Checksum> steps = new TreeMap<>();

  Inventory(int tasks, Misplacement misplacement) {
    this.tasks = tasks;
    this.misplacement = misplacement;
  }

  /** Returns what takes in the contents of one state of one task. */
  Mover.Contents of(StateSpec state, int task) {
    String step = StateSpec.ownerOf(state.name());
    Checksum checksum = steps.computeIfAbsent(step, unused -> new Checksum());
    return (key, parts) -> {
      if (key != null && Partitioning.of(key, tasks) != task) {
        throw misplacement.of(step, key, task);
      }
      checksum.add(key == null ? Entry.NONE : key, parts);
    };
  }

  long count() {
    return steps.values().stream().mapToLong(Checksum::count).sum();
  }

  /** Returns the steps that have other contents in the other inventory. */
  List<String> differences(Inventory other) {
    return Stream.concat(steps.keySet().stream(), other.steps.keySet().stream())
        .distinct()
        .filter(step -> !checksumOf(step).matches(other.checksumOf(step)))
        .toList();
  }

  private Checksum checksumOf(String step) {
    return steps.getOrDefault(step, new Checksum());
  }
}
