package dev.semel.internal.control;

import dev.semel.internal.commit.RowCounts;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.shuffle.Pack;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * How many more rows wait in a pipeline's shuffles than their offsets show.
 *
 * <p>The {@link RowCounts} give that for a whole shuffle, and its partitions share it by their lag
 * in offsets. Those counts drift apart when offsets are set by hand, or records are repeated. So a
 * flag holds a correction, which moves whenever the result would be impossible.
 */
public final class ShuffleLag {
  static final String FLAG = "rows/";

  private final ControlTopic control;
  private final Map<TopicPartition, OffsetAndMetadata> offsets;
  private final Map<TopicPartition, Long> ends;

  /**
   * @param offsets of all of the pipeline's inputs
   * @param ends of all partitions of its shuffles, read after the offsets
   */
  public ShuffleLag(
      Registry registry,
      Map<TopicPartition, OffsetAndMetadata> offsets,
      Map<TopicPartition, Long> ends) {
    this.control = registry.control;
    this.offsets = offsets;
    this.ends = ends;
  }

  public static ShuffleLag read(Plan plan, Deployment deployment) {
    Registry registry = deployment.registry();
    var offsets = registry.cluster.lastOffsets(deployment.partitionsOf(plan.inputs()));
    return new ShuffleLag(
        registry, offsets, registry.cluster.knownEndOffsets(deployment.shuffles().partitions()));
  }

  /** Returns the further rows in each partition of these shuffles. */
  public Map<TopicPartition, Long> furtherRows(List<String> shuffles) {
    Map<TopicPartition, Long> shares = new HashMap<>();
    for (String shuffle : shuffles) {
      long rowsLeft = possible(shuffle, counted(shuffle) + correction(shuffle));
      long lagLeft = lagOf(shuffle);
      for (TopicPartition partition : partitionsOf(shuffle)) {
        long lag = lagOf(partition);
        long share = lag == 0 ? 0 : Math.round(rowsLeft * ((double) lag / lagLeft));
        shares.put(partition, share);
        rowsLeft -= share;
        lagLeft -= lag;
      }
    }
    return shares;
  }

  /** Moves the correction of a shuffle of so many partitions, if it must. */
  public void correct(String shuffle, int partitions) {
    long counted = counted(shuffle);
    long correction = possible(shuffle, counted + correction(shuffle)) - counted;
    if (correction != correction(shuffle) && partitionsOf(shuffle).size() == partitions) {
      control.setLater(FLAG + shuffle, ControlTopic.newValue().put("correction", correction));
    }
  }

  private long correction(String shuffle) {
    return control.flag(FLAG + shuffle).map(flag -> flag.path("correction").asLong()).orElse(0L);
  }

  private long counted(String shuffle) {
    String id = Stamp.idOf(shuffle);
    long rows = 0;
    for (var offset : offsets.entrySet()) {
      RowCounts counts = RowCounts.of(offset.getValue());
      rows += counts.packed().getOrDefault(id, 0L);
      rows -= offset.getKey().topic().equals(shuffle) ? counts.unpacked() : 0;
    }
    return rows;
  }

  private long possible(String shuffle, long rows) {
    return Math.max(0, Math.min(rows, lagOf(shuffle) * (Pack.MAX_ROWS - 1)));
  }

  private long lagOf(String shuffle) {
    return partitionsOf(shuffle).stream().mapToLong(this::lagOf).sum();
  }

  /** A shuffle that has no offset has not been purged. */
  private long lagOf(TopicPartition partition) {
    OffsetAndMetadata offset = offsets.get(partition);
    return Math.max(0, ends.getOrDefault(partition, 0L) - (offset == null ? 0 : offset.offset()));
  }

  private List<TopicPartition> partitionsOf(String shuffle) {
    return ends.keySet().stream().filter(one -> one.topic().equals(shuffle)).toList();
  }
}
