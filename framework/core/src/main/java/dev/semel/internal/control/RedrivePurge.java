package dev.semel.internal.control;

import dev.semel.SemelException;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.kafka.Clients;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.kafka.Cluster.TopicInfo;
import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.kafka.RangeReader;
import dev.semel.internal.plan.Names;
import dev.semel.internal.plan.Plan;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjLongConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the copies in the redrive topic that nothing depends on any more: all tasks have passed
 * them, and a receipt stands in for each. One thread at a time.
 */
public final class RedrivePurge {
  private static final Logger LOG = LoggerFactory.getLogger(RedrivePurge.class);
  private static final String PURGED = "purged/";

  /** So that whoever looks into a redrive still finds its copies. */
  private static final Duration KEPT = Duration.ofDays(1);

  private static final Duration PATIENCE = Duration.ofSeconds(5);

  /** Bounds the keys that are held in memory. */
  private static final int MAX_OFFSETS_AT_ONCE = 100_000;

  private final Plan plan;
  private final Clients clients;
  private final Cluster cluster;
  private final ControlTopic control;
  private final TopicPartition redrives;
  private final Uuid topicId;
  private boolean obstacleReported;

  public RedrivePurge(Plan plan, Deployment deployment, Clients clients) {
    this.plan = plan;
    this.clients = clients;
    this.cluster = clients.cluster();
    this.control = deployment.registry().control;
    this.redrives = plan.redrivePartition();
    this.topicId = deployment.idOf(redrives.topic());
  }

  /** Returns the offset below which no task has anything to take, as of the last refresh. */
  static long purgedBefore(ControlTopic control, Uuid redrives) {
    return control.flag(PURGED + redrives).map(flag -> flag.path("before").asLong()).orElse(0L);
  }

  /** A failure is only reported. */
  public void purge(long nowMillis) {
    try {
      Long start = cluster.knownStartOffsets(List.of(redrives)).get(redrives);
      long passed = passedByAll();
      if (start == null || passed <= start) {
        return;
      }
      long young =
          cluster
              .offsetsAt(List.of(redrives), nowMillis - KEPT.toMillis())
              .getOrDefault(redrives, start);
      long limit =
          Math.min(start + MAX_OFFSETS_AT_ONCE, young < 0 ? passed : Math.min(young, passed));
      long before = limit > start ? firstWithoutReceipt(start, limit) : start;
      if (before > start) {
        control.set(PURGED + topicId, ControlTopic.newValue().put("before", before));
        var unused = cluster.deleteRecords(Map.of(redrives, before));
      }
    } catch (KafkaFault | SemelException e) {
      report(String.valueOf(e.getMessage()));
    }
  }

  private long passedByAll() {
    Map<String, TopicInfo> topics = cluster.describe(plan.inputs());
    List<TopicPartition> inputs = TopicInfo.partitionsOf(topics.keySet(), topics);
    Map<TopicPartition, OffsetAndMetadata> offsets = cluster.lastOffsets(inputs);
    return inputs.stream()
        .map(offsets::get)
        .map(offset -> offset == null ? null : Stamp.decode(offset.metadata()))
        .mapToLong(stamp -> stamp == null ? 0 : stamp.redriven())
        .min()
        .orElse(0);
  }

  /**
   * Such a copy is the only sign that its dead letter may have had its effect. That does not matter
   * for one from before the state was reset.
   */
  private long firstWithoutReceipt(long start, long limit) {
    Map<ByteBuffer, Long> copies = new HashMap<>();
    long from = Math.max(start, new Replays(control).redriveFloor());
    readKeys(redrives, from, limit, copies::putIfAbsent);
    if (!copies.isEmpty()) {
      TopicPartition receipts = Names.receiptPartition(plan.pipeline());
      Long end = cluster.stableEndOffsets(List.of(receipts)).get(receipts);
      if (end == null) {
        return start;
      }
      long first = cluster.startOffsets(List.of(receipts)).getOrDefault(receipts, 0L);
      readKeys(receipts, first, end, (key, offset) -> copies.remove(key));
    }
    long first = copies.values().stream().min(Long::compare).orElse(limit);
    if (first < limit) {
      report(
          "The copy at offset %d has no receipt, and can only be deleted by hand."
              .formatted(first));
    }
    return first;
  }

  private void readKeys(
      TopicPartition partition, long from, long endExclusive, ObjLongConsumer<ByteBuffer> each) {
    RangeReader.read(
        clients,
        Map.of(partition, from),
        Map.of(partition, endExclusive),
        PATIENCE,
        batch -> {
          for (int i = 0; i < batch.size(); i++) {
            byte[] key = batch.key(i);
            if (key != null) {
              each.accept(ByteBuffer.wrap(key), batch.offset(i));
            }
          }
        });
  }

  private void report(String obstacle) {
    if (!obstacleReported) {
      obstacleReported = true;
      LOG.warn("Old copies stay in the topic {} for now. {}", redrives.topic(), obstacle);
    }
  }
}
