package dev.semel.internal.admin;

import static java.util.Objects.requireNonNull;

import dev.semel.SemelException;
import dev.semel.internal.control.ReplayTarget;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.model.Position;
import dev.semel.internal.outbox.Databases;
import dev.semel.internal.plan.Outbox;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.sink.Database;
import dev.semel.internal.sink.OutboxId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The offsets that sinks have in their databases, and a move of them. Making one checks and plans,
 * and writes nothing. The pipeline may be running, since its writers go by whatever offset they
 * find.
 */
public final class SinkOffsets {
  /**
   * One partition of an outbox.
   *
   * @param position null if the database has none
   * @param to null unless it is to move
   */
  public record Row(
      Outbox outbox,
      OutboxId id,
      long start,
      long end,
      @Nullable Position position,
      @Nullable Position to) {}

  private final List<Row> rows = new ArrayList<>();

  /** Without a target, it only reads. */
  public SinkOffsets(
      Plan plan, List<Outbox> outboxes, Cluster cluster, @Nullable ReplayTarget target) {
    List<String> topics = outboxes.stream().map(Outbox::topic).toList();
    Map<String, Cluster.TopicInfo> found = cluster.expect(topics);
    if (!found.keySet().containsAll(topics)) {
      throw new SemelException(
          "Not all of the outboxes %s exist. The pipeline creates them as it starts."
              .formatted(topics));
    }
    List<TopicPartition> partitions = Cluster.TopicInfo.partitionsOf(topics, found);
    Map<TopicPartition, Long> starts = cluster.startOffsets(partitions);
    Map<TopicPartition, Long> ends = cluster.endOffsets(partitions);
    Map<TopicPartition, Position> targets =
        target == null ? Map.of() : target.resolve(cluster, starts, ends);
    targets.forEach(
        (partition, to) -> {
          ReplayTarget.checkExists(plan.pipeline(), topics, partition, to, starts, ends);
          if (target instanceof ReplayTarget.Time
              && to.offset() > 0
              && to.offset() == starts.getOrDefault(partition, 0L)) {
            throw new SemelException(
                "%s has no row from before that time, so later ones may be gone too. To write those that it has, use --to earliest."
                    .formatted(partition));
          }
        });
    for (Outbox outbox : outboxes) {
      Cluster.TopicInfo info = requireNonNull(found.get(outbox.topic()));
      try (Database database = Databases.REAL.of(outbox)) {
        for (TopicPartition partition : info.partitionsOf(outbox.topic())) {
          OutboxId id =
              new OutboxId(plan.pipeline(), outbox.name(), info.id(), partition.partition());
          rows.add(
              new Row(
                  outbox,
                  id,
                  starts.getOrDefault(partition, 0L),
                  ends.getOrDefault(partition, 0L),
                  database.position(id),
                  targets.get(partition)));
        }
      }
    }
  }

  public List<Row> rows() {
    return rows;
  }

  public void execute() {
    for (Row row : rows) {
      if (row.to != null) {
        try (Database database = Databases.REAL.of(row.outbox)) {
          database.move(row.id, row.to);
        }
      }
    }
  }
}
