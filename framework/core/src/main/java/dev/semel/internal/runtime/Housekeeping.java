package dev.semel.internal.runtime;

import dev.semel.SemelException;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.Hashing;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.operator.Alarms;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.StoredKeys;
import dev.semel.internal.state.TaskState;
import dev.semel.internal.store.Store;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a task does about earlier versions of its pipeline: it deletes their dropped states, and
 * checks their keys' places.
 */
final class Housekeeping {
  private static final int ENTRIES_PER_PURGE = 500;
  private static final int KEYS_CHECKED = 100;

  private final Deque<Integer> dropped;
  private final @Nullable TaskState state;
  private byte @Nullable [] from;

  Housekeeping(Environment environment, Stage stage, @Nullable TaskState state) {
    this.dropped =
        new ArrayDeque<>(
            state == null ? List.of() : environment.deployment().droppedIn(stage.name()));
    this.state = state;
  }

  boolean due() {
    return !dropped.isEmpty();
  }

  /** What a rollback brings back is left for the next tenure. */
  void purgeSome() {
    if (state != null && due()) {
      from = state.purge(dropped.getFirst(), from, ENTRIES_PER_PURGE);
      if (from == null) {
        dropped.removeFirst();
      }
    }
  }

  /**
   * Throws if a stage has moved behind a shuffle, which would take keys elsewhere than their state
   * is.
   */
  static void checkPlacement(Environment environment, TaskId task, Store store) {
    Stage stage = environment.plan().stage(task.stage());
    int tasks = environment.tasks(stage.name());
    for (StateSpec state : stage.sources().isEmpty() ? stage.states() : List.<StateSpec>of()) {
      if (state.plain() && environment.deployment().placedByOthers(state.name())) {
        int id = environment.stateId(state.name());
        Changes sample =
            store.peek(StoredKeys.startOf(id), StoredKeys.startOf(id + 1), KEYS_CHECKED, 1 << 20);
        for (int i = 0; i < sample.size(); i++) {
          byte[] key = StoredKeys.recordKeyOf(sample.key(i));
          if (Hashing.partitionOf(key, tasks) != task.partition()) {
            throw new SemelException(
                ("The state '%s' has the key %s in partition %d, where another partitioner than Kafka's Java producer's put it. A shuffle would not"
                        + " find it there. Remove the shuffle, or compute the state afresh with semel replay and --reset-state.")
                    .formatted(state.name(), Alarms.printable(key), task.partition()));
          }
        }
      }
    }
  }
}
