package dev.semel.internal.micrometer;

import dev.semel.internal.admin.Cached;
import dev.semel.internal.control.ShuffleLag;
import dev.semel.internal.instance.Instance;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.worker.InstanceContext;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;

/**
 * The lag of the partitions that an instance has, whether their tasks run or start. Thread-safe.
 */
final class OwnLag {
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  /**
   * @param ends where the partitions would end if each waiting row had an offset
   * @param committed of those whose tasks were starting
   */
  private record Known(Map<TopicPartition, Long> ends, Map<TopicPartition, Long> committed) {}

  private final Instance instance;
  private final InstanceContext context;
  private final Cached<Known> known = new Cached<>(Duration.ofSeconds(1), this::read);

  OwnLag(Instance instance) {
    this.instance = instance;
    this.context = instance.context();
  }

  /** Returns NaN while Kafka does not answer for all of them. */
  double of(Predicate<String> topics) {
    return known
        .get(PATIENCE)
        .map(
            latest -> {
              Map<TopicPartition, Long> committed = new HashMap<>(latest.committed);
              committed.putAll(running());
              committed.keySet().removeIf(partition -> !topics.test(partition.topic()));
              return committed.entrySet().stream()
                  .mapToDouble(
                      at ->
                          (double)
                              Math.max(
                                  0, latest.ends.getOrDefault(at.getKey(), 0L) - at.getValue()))
                  .sum();
            })
        .orElse(Double.NaN);
  }

  private Map<TopicPartition, Long> running() {
    Map<TopicPartition, Long> committed = new HashMap<>();
    instance
        .workers()
        .forEach(
            worker ->
                worker
                    .progress()
                    .forEach(
                        at -> committed.put(at.partition(), at.committed().orElse(at.position()))));
    return committed;
  }

  private Known read() {
    Cluster cluster = instance.clients().cluster();
    List<TopicPartition> own =
        context.metrics().tasks().keySet().stream()
            .flatMap(task -> context.plan().inputsOf(task).stream())
            .toList();
    Set<TopicPartition> running = running().keySet();
    List<TopicPartition> starting =
        own.stream().filter(partition -> !running.contains(partition)).toList();
    Map<TopicPartition, Long> committed = new HashMap<>();
    if (!starting.isEmpty()) {
      committed.putAll(cluster.knownStartOffsets(starting));
      cluster
          .lastOffsets(starting)
          .forEach((partition, offset) -> committed.put(partition, offset.offset()));
    }
    Map<TopicPartition, Long> ends = new HashMap<>(cluster.knownEndOffsets(own));
    List<String> shuffles =
        own.stream()
            .map(TopicPartition::topic)
            .distinct()
            .filter(context.plan()::isShuffle)
            .toList();
    if (!shuffles.isEmpty()) {
      Map<TopicPartition, Long> rows =
          ShuffleLag.read(context.plan(), context.deployment()).furtherRows(shuffles);
      ends.replaceAll((partition, end) -> end + rows.getOrDefault(partition, 0L));
    }
    if (!ends.keySet().containsAll(own)) {
      throw new IllegalStateException("A partition has no leader.");
    }
    return new Known(ends, committed);
  }
}
