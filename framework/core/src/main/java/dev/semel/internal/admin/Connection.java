package dev.semel.internal.admin;

import dev.semel.SemelException;
import dev.semel.internal.control.Registry;
import dev.semel.internal.kafka.Administration;
import dev.semel.internal.kafka.Clients;
import dev.semel.internal.kafka.ControlLog;
import dev.semel.internal.kafka.KafkaClients;
import dev.semel.internal.kafka.RangeReader;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.plan.Names;
import dev.semel.internal.settings.ClientSettings;
import dev.semel.internal.settings.Identity;
import dev.semel.internal.settings.Settings;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;

/**
 * A way to one pipeline's topics and group, for a command or for an instance's watchers.
 * Thread-safe.
 */
public final class Connection implements AutoCloseable {

  private final String pipeline;
  private final ClientSettings settings;
  private final KafkaClients clients;
  private final List<Runnable> closers = new CopyOnWriteArrayList<>();

  /** Uses clients that someone else closes. */
  public Connection(String pipeline, ClientSettings settings, KafkaClients clients) {
    this.pipeline = pipeline;
    this.settings = settings;
    this.clients = clients;
  }

  public static Connection open(Settings given, String pipeline) {
    ClientSettings settings = new ClientSettings(given);
    KafkaClients clients =
        KafkaClients.connect(
            given, settings, new Identity(Names.checkPipeline(pipeline), "command"));
    Connection connection = new Connection(pipeline, settings, clients);
    connection.closers.add(() -> clients.close(Duration.ZERO));
    return connection;
  }

  public String pipeline() {
    return pipeline;
  }

  public ClientSettings settings() {
    return settings;
  }

  public Clients clients() {
    return clients;
  }

  public Administration cluster() {
    return clients.cluster();
  }

  /** Reads the control topic, and returns nothing if the pipeline has never started. */
  public Optional<Registry> findRegistry() {
    ControlLog log = clients.controlLog(Names.controlTopic(pipeline));
    closers.add(0, () -> log.close(Duration.ZERO));
    return Registry.open(pipeline, cluster(), log);
  }

  /** As {@link #findRegistry}, for a pipeline that should exist, and with it its topics. */
  public Registry registry() {
    var unused = cluster().expect(List.of(Names.controlTopic(pipeline)));
    Registry registry =
        findRegistry()
            .orElseThrow(
                () ->
                    new SemelException(
                        "No pipeline named %s has run on this cluster: there is no plan in a topic %s."
                            .formatted(pipeline, Names.controlTopic(pipeline))));
    registry.awaitTopics();
    return registry;
  }

  /**
   * Hands over all committed records that the partitions have now, once the transactions among them
   * have ended.
   */
  public void read(Collection<TopicPartition> partitions, Consumer<InputBatch> each) {
    RangeReader.readAll(clients, partitions, patience(), each);
  }

  /** Returns how long a read may wait for a transaction to end. */
  public Duration patience() {
    return settings.transactionTimeout().multipliedBy(2);
  }

  /**
   * Hands over the committed records between two offsets of each partition, and gives up after so
   * long with none.
   */
  public void read(
      Map<TopicPartition, Long> starts,
      Map<TopicPartition, Long> endsExclusive,
      Duration patience,
      Consumer<InputBatch> each) {
    RangeReader.read(clients, starts, endsExclusive, patience, each);
  }

  @Override
  public void close() {
    closers.forEach(Runnable::run);
  }
}
