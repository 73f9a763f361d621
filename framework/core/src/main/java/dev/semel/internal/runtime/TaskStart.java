package dev.semel.internal.runtime;

import dev.semel.internal.commit.Stamp;
import dev.semel.internal.model.Position;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.store.Store;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * A task that is ready to run.
 *
 * @param positions where each input starts
 * @param committed the group's offsets; an input that has none is missing
 * @param store holds exactly the state that goes with those offsets; null in a stateless stage
 */
record TaskStart(
    Tenure tenure,
    Map<TopicPartition, Position> positions,
    Map<TopicPartition, OffsetAndMetadata> committed,
    @Nullable Store store) {

  /** Returns the offset that the committed stamps say this changelog reaches. */
  long reachOf(Uuid changelogId) {
    return committed.values().stream()
        .map(offset -> Stamp.decode(offset.metadata()))
        .mapToLong(
            stamp ->
                stamp == null || !stamp.changelogId().equals(changelogId)
                    ? 0
                    : stamp.changelogReach())
        .max()
        .orElse(0);
  }
}
