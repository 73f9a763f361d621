package dev.semel.internal.task;

import dev.semel.internal.commit.Stamp;
import dev.semel.internal.model.Position;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.store.Store;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * A task that is ready to run.
 *
 * @param positions where each input starts
 * @param committed the group's offsets; an input that has none is missing
 * @param receipted the offset of the redrive topic that its receipts show it to have reached, or 0
 *     if its stamps are enough
 * @param store holds exactly the state that goes with those offsets; null in a stateless stage
 */
public record TaskStart(
    Tenure tenure,
    Map<TopicPartition, Position> positions,
    Map<TopicPartition, OffsetAndMetadata> committed,
    long receipted,
    @Nullable Store store) {

  public TaskStart withReceipted(long offset) {
    return new TaskStart(tenure, positions, committed, offset, store);
  }

  /** Returns the offset that the committed stamps say this changelog reaches. */
  public long reachOf(Uuid changelogId) {
    return greatest(stamp -> stamp.changelogId().equals(changelogId) ? stamp.changelogReach() : 0);
  }

  /** Returns the offset of the redrive topic that the committed stamps say it has reached. */
  public long redriven() {
    return greatest(Stamp::redriven);
  }

  /** Returns the greatest of a field over the committed stamps, or 0. */
  public long greatest(ToLongFunction<Stamp> field) {
    return stamps().mapToLong(field).max().orElse(0);
  }

  /** Returns whether someone has set all of its offsets, and so erased their stamps. */
  public boolean offsetsWereSet() {
    return !committed.isEmpty() && stamps().findAny().isEmpty();
  }

  private Stream<Stamp> stamps() {
    return committed.values().stream()
        .flatMap(offset -> Stream.ofNullable(Stamp.decode(offset.metadata())));
  }
}
