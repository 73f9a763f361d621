package dev.semel.internal.task;

import dev.semel.internal.commit.Part;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.metrics.PartitionProgress;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.Outputs;
import dev.semel.internal.model.Position;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.settings.Guarantee;
import dev.semel.internal.store.Checkpoint;
import dev.semel.internal.store.Store;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The offsets that one task has sealed and committed, with their stamps. */
final class TaskOffsets {
  private final Tenure tenure;
  private final @Nullable Store store;
  private final boolean changesCommitWithOffsets;
  private Map<TopicPartition, OffsetAndMetadata> sealed;
  private Map<TopicPartition, OffsetAndMetadata> committed;

  /** They must be committed even if no record comes. */
  private boolean due;

  /** An offset that the changelog reaches once all that is sealed has committed. */
  private long changelogReach;

  TaskOffsets(TaskStart start, TaskEnvironment environment) {
    tenure = start.tenure();
    store = start.store();
    changesCommitWithOffsets = environment.guarantee() != Guarantee.AT_MOST_ONCE;
    sealed = start.committed();
    committed = start.committed();
    // A first start is pinned down, or auto.offset.reset=latest would skip again after a crash.
    due =
        committed.size() < start.positions().size()
            || committed.values().stream().anyMatch(offset -> Stamp.timeOf(offset).due())
            || (start.offsetsWereSet() && environment.plan().policies().anyDeadLetters());
  }

  boolean due() {
    return due;
  }

  void requireCommit() {
    due = true;
  }

  /** {@code metadata} completes the epoch's stamp for one input. */
  Part seal(
      Stamp epochStamp,
      Map<TopicPartition, Position> positions,
      BiFunction<Stamp, TopicPartition, String> metadata,
      Outputs outputs,
      Changes changes) {
    Stamp stamp = withChangelog(epochStamp, changes);
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    positions.forEach(
        (input, position) ->
            offsets.put(input, position.with(metadata.apply(stamp.atRow(position.row()), input))));
    Part part = new Part(tenure, offsets, sealed, outputs, changes);
    sealed = offsets;
    due = false;
    return part;
  }

  private Stamp withChangelog(Stamp stamp, Changes changes) {
    Checkpoint applied = store == null ? null : store.checkpoint();
    if (applied == null || !changesCommitWithOffsets) {
      return stamp;
    }
    // Offsets are sent first, so where the changes will lie is not known; but each takes one.
    changelogReach = Math.max(changelogReach, applied.nextOffset()) + changes.size();
    return stamp.reaching(applied.changelogId(), changelogReach);
  }

  void committed(Part part) {
    committed = part.offsets();
  }

  PartitionProgress progress(TopicPartition input, Position position) {
    OffsetAndMetadata offset = committed.get(input);
    return new PartitionProgress(
        input,
        position.offset(),
        offset == null ? OptionalLong.empty() : OptionalLong.of(offset.offset()));
  }
}
