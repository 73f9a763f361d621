package dev.semel.internal.rescale;

import dev.semel.internal.admin.Connection;
import dev.semel.internal.control.Registry;
import dev.semel.internal.control.RescaleLog;
import dev.semel.internal.control.Rescales;
import dev.semel.internal.kafka.Clients;
import dev.semel.internal.kafka.RangeReader;
import dev.semel.internal.kafka.Repartitioning;
import dev.semel.internal.kafka.Writer;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.settings.ClientSettings;
import dev.semel.internal.settings.Identity;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;

/**
 * A deployed pipeline, as a command reaches it. The writers of {@code clients} must have
 * transactions.
 */
public record Deployed(
    Registry registry, Clients clients, Repartitioning cluster, ClientSettings settings) {
  public static Deployed through(Connection connection) {
    return new Deployed(
        connection.registry(), connection.clients(), connection.cluster(), connection.settings());
  }

  String name() {
    return registry.pipeline();
  }

  void checkStopped() {
    Registry.checkStopped(registry.pipeline(), cluster);
  }

  RescaleLog log() {
    return new RescaleLog(registry);
  }

  /** Returns a writer that fences only those of the same attempt. */
  Writer writer(Rescales.Attempt attempt) {
    return clients.writer(new Identity(name(), "rescale-" + attempt.number()));
  }

  /** Returns how long a read may wait for a transaction to end. */
  Duration patience() {
    return settings.transactionTimeout().multipliedBy(2);
  }

  /** Hands over a partition's committed records from an offset on. */
  void read(TopicPartition partition, long from, Consumer<InputBatch> each) {
    RangeReader.read(
        clients, Map.of(partition, from), cluster.endOffsets(List.of(partition)), patience(), each);
  }
}
