package dev.semel.internal.worker;

import dev.semel.SemelException;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.control.Deployment;
import dev.semel.internal.control.Redrives;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.kafka.OffsetErrors;
import dev.semel.internal.model.FailureKind;
import dev.semel.internal.model.Position;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.settings.OffsetReset;
import dev.semel.internal.task.TaskStart;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/**
 * Decides where inputs start: at the committed offset, or by {@code auto.offset.reset} where the
 * pipeline has never committed. It neither skips nor rereads unasked.
 */
final class StartPositions {
  private final InstanceContext context;
  private final Cluster cluster;
  private final Deployment deployment;

  StartPositions(InstanceContext context) {
    this.context = context;
    this.cluster = context.clients().cluster();
    this.deployment = context.deployment();
  }

  /**
   * Leaves out a partition whose leader does not answer. {@code committed} holds the stable offsets
   * of those partitions that have one.
   */
  Map<TopicPartition, Position> of(
      Collection<TopicPartition> partitions, Map<TopicPartition, OffsetAndMetadata> committed) {
    Map<TopicPartition, Long> starts = cluster.knownStartOffsets(partitions);
    Map<TopicPartition, Long> ends = cluster.knownEndOffsets(starts.keySet());
    if (!committed.keySet().containsAll(partitions)) {
      deployment.refresh();
    }
    Map<TopicPartition, Position> positions = new HashMap<>();
    for (TopicPartition partition : partitions) {
      Long start = starts.get(partition);
      Long end = ends.get(partition);
      if (start == null || end == null) {
        continue;
      }
      OffsetAndMetadata offset = committed.get(partition);
      if (context.plan().isOutbox(partition.topic())) {
        // Only a guess, since the sink goes by the offset in its database.
        positions.put(
            partition,
            offset == null || offset.offset() < start
                ? Position.at(start)
                : Stamp.positionOf(offset));
        continue;
      }
      if (offset == null) {
        positions.put(partition, Position.at(firstOffset(partition, start, end)));
        continue;
      }
      Position position = Stamp.positionOf(offset); // Refuses a newer format.
      if (offset.offset() < start
          && !Optional.of(offset)
              .equals(cluster.stableOffsets(List.of(partition)).get(partition))) {
        throw new KafkaFault(
            FailureKind.TRANSIENT, "Another worker has moved on in " + partition + ".", null);
      }
      if (offset.offset() < start || offset.offset() > end) {
        throw OffsetErrors.inputGone(
            context.plan().pipeline(),
            partition,
            offset.offset(),
            "that starts at %d and ends at %d".formatted(start, end),
            null);
      }
      positions.put(partition, position);
    }
    deployment.noteCommitted(committed.keySet());
    return positions;
  }

  private long firstOffset(TopicPartition partition, long start, long end) {
    if (deployment.committedBefore(partition)) {
      checkNotLost(partition);
      throw new KafkaFault(
          FailureKind.TRANSIENT, "Another worker has committed " + partition + ".", null);
    }
    if (deployment.addedLater(partition) || context.plan().isShuffle(partition.topic())) {
      return start; // All that it holds came after the pipeline began.
    }
    if (context.plan().lineage().topics().contains(partition.topic())) {
      return start; // A table would lack the earlier rows.
    }
    OffsetReset reset = context.clientSettings().offsetReset();
    return switch (reset.kind()) {
      case EARLIEST -> start;
      case LATEST -> end;
      case BY_DURATION -> {
        long since = Math.max(0, context.scheduler().millis() - reset.back().toMillis());
        long found = cluster.offsetsAt(List.of(partition), since).getOrDefault(partition, -1L);
        yield found < 0 ? end : found;
      }
      case NONE ->
          throw new SemelException(
              ("The pipeline %s has no committed offset for topic %s, partition %d, and"
                      + " auto.offset.reset is none. Set the offset, or choose earliest or latest.")
                  .formatted(context.plan().pipeline(), partition.topic(), partition.partition()));
    };
  }

  /**
   * Given a sign of an earlier commit, throws unless the partition has an offset by now. The sign
   * may come from a new owner, if this worker stood still after it had found no offset.
   */
  void checkNotLost(TopicPartition partition) {
    if (!Optional.empty().equals(cluster.stableOffsets(List.of(partition)).get(partition))) {
      return;
    }
    String pipeline = context.plan().pipeline();
    throw new SemelException(
        ("The pipeline %s has committed before, but its offset for topic %s, partition %d, is gone:"
                + " it expired or was deleted. Semel neither skips nor rereads unasked. Set the"
                + " offset with: semel replay %1$s --keep-state --to %2$s:%3$d:OFFSET, or --to latest")
            .formatted(pipeline, partition.topic(), partition.partition()));
  }

  /** Adds what the receipts say, if any task's stamps may say less. That reads all of them. */
  List<TaskStart> withReceipts(List<TaskStart> starts) {
    long end = context.deployment().redrivesAtStart();
    if (!context.plan().policies().anyDeadLetters()
        || starts.stream().noneMatch(start -> start.offsetsWereSet() || start.redriven() < end)) {
      return starts;
    }
    Uuid topicId = context.deployment().idOf(context.plan().redrivePartition().topic());
    Map<TaskId, Long> reached = Redrives.reached(context.plan(), topicId, context.clients());
    return starts.stream()
        .map(start -> start.withReceipted(reached.getOrDefault(start.tenure().task(), 0L)))
        .toList();
  }
}
