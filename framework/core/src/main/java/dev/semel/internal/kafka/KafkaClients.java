package dev.semel.internal.kafka;

import dev.semel.SemelException;
import dev.semel.internal.assignment.SubscriptionData;
import dev.semel.internal.settings.ClientSettings;
import dev.semel.internal.settings.Identity;
import dev.semel.internal.settings.Settings;
import java.time.Duration;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;

/** {@link Clients} for a real cluster. */
public final class KafkaClients implements Clients {
  private final ClientSettings settings;
  private final String instanceName;
  private final AdminCluster cluster;
  private final TopicWatch watch = new TopicWatch();

  private KafkaClients(ClientSettings settings, String instanceName, AdminCluster cluster) {
    this.settings = settings;
    this.instanceName = instanceName;
    this.cluster = cluster;
  }

  /** Connects, or says within {@code connect.timeout.ms} why it cannot. */
  public static KafkaClients connect(Settings settings, ClientSettings clients, Identity first) {
    String name = first.transactionalId();
    Admin admin;
    try {
      admin = Admin.create(clients.admin(name));
    } catch (KafkaException e) {
      throw KafkaFault.of("set up a client for " + clients.bootstrapServers(), e);
    }
    AdminCluster cluster = new AdminCluster(admin, first.pipeline(), settings.replicationFactor());
    try {
      cluster.checkReachable(clients.bootstrapServers(), settings.connectTimeout());
    } catch (SemelException | KafkaFault e) {
      cluster.close(Duration.ZERO);
      throw e;
    }
    return new KafkaClients(clients, name, cluster);
  }

  @Override
  public TopicWatch watch() {
    return watch;
  }

  @Override
  public Administration cluster() {
    return cluster;
  }

  @Override
  public ControlLog controlLog(String topic) {
    String name = instanceName + "-control";
    return new KafkaControlLog(
        topic, cluster, settings.internalConsumer(name), settings.controlProducer(name));
  }

  @Override
  public GroupReader groupReader(Identity worker, Supplier<SubscriptionData> subscription) {
    if (!settings.classicProtocol()) {
      // Only here, at the start: an eviction cannot tell a dead predecessor from a live twin.
      cluster.evict(worker.groupInstanceId());
    }
    try {
      return new KafkaGroupReader(settings, worker, subscription, watch);
    } catch (KafkaException e) {
      throw KafkaFault.of("create a consumer", e);
    }
  }

  @Override
  public Writer writer(Identity worker) {
    return new KafkaWriter(needs -> settings.workerProducer(worker, needs), watch);
  }

  @Override
  public ChangelogReader changelogReader(Identity worker) {
    return new KafkaChangelogReader(
        settings.internalConsumer(worker.transactionalId() + "-restore"),
        OffsetErrors::changelogGone);
  }

  @Override
  public ChangelogReader standbyReader() {
    return new KafkaChangelogReader(
        settings.standbyConsumer(instanceName + "-standby"), OffsetErrors::changelogGone);
  }

  @Override
  public ChangelogReader sideReader(String purpose) {
    return new KafkaChangelogReader(
        settings.internalConsumer(instanceName + "-" + purpose), OffsetErrors::recordsGone);
  }

  @Override
  public void close(Duration timeout) {
    cluster.close(timeout);
  }
}
