package dev.semel.internal.admin;

import static java.util.Objects.requireNonNull;

import dev.semel.SemelException;
import dev.semel.internal.kafka.ChangelogReader;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.kafka.KafkaClients;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.plan.Names;
import dev.semel.internal.settings.ClientSettings;
import dev.semel.internal.settings.Identity;
import dev.semel.internal.settings.Settings;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/** A command's way to one pipeline's topics and group. For one thread. */
public final class Connection implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(100);

  private final String pipeline;
  private final ClientSettings settings;
  private final KafkaClients clients;

  public Connection(Settings given, String pipeline) {
    this.pipeline = Names.checkPipeline(pipeline);
    this.settings = new ClientSettings(given);
    this.clients = KafkaClients.connect(given, settings, new Identity(pipeline, "command"));
  }

  public String pipeline() {
    return pipeline;
  }

  public ClientSettings settings() {
    return settings;
  }

  public Cluster cluster() {
    return clients.cluster();
  }

  public static List<TopicPartition> partitionsOf(String topic, Cluster.TopicInfo info) {
    return IntStream.range(0, info.partitions())
        .mapToObj(partition -> new TopicPartition(topic, partition))
        .toList();
  }

  /**
   * Hands over all committed records that the partitions have now, once the transactions among them
   * have ended.
   */
  public void read(Collection<TopicPartition> partitions, Consumer<InputBatch> each) {
    Map<TopicPartition, Long> starts = cluster().startOffsets(partitions);
    Map<TopicPartition, Long> ends = new HashMap<>(cluster().endOffsets(partitions));
    ends.entrySet().removeAll(starts.entrySet());
    ChangelogReader reader = clients.sideReader("read");
    try {
      ends.keySet()
          .forEach(partition -> reader.start(partition, requireNonNull(starts.get(partition))));
      long patienceNanos = 2 * settings.transactionTimeout().toNanos();
      for (long heardNanos = System.nanoTime(); !ends.isEmpty(); ) {
        for (InputBatch batch : reader.poll(POLL)) {
          long end = requireNonNull(ends.get(batch.partition()));
          each.accept(batch.before(end));
          if (batch.next().offset() >= end) {
            ends.remove(batch.partition());
            reader.stop(batch.partition());
          }
          heardNanos = System.nanoTime();
        }
        if (System.nanoTime() - heardNanos > patienceNanos) {
          throw new SemelException(
              "Cannot read "
                  + ends.keySet()
                  + " to the end: a broker is away, or an open transaction holds readers back.");
        }
      }
    } finally {
      reader.close();
    }
  }

  @Override
  public void close() {
    clients.close(Duration.ZERO);
  }
}
