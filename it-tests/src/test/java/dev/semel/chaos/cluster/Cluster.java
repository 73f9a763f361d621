package dev.semel.chaos.cluster;

import dev.semel.chaos.proxy.Proxy;
import dev.semel.harness.Directories;
import dev.semel.harness.TopicReader;
import dev.semel.harness.Wait;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Three brokers behind a proxy. Tests share one cluster, one test at a time, and a test that asks
 * for another flavor replaces it.
 */
public final class Cluster {
  /** Where the suite keeps the logs and the data of brokers and workers. */
  public static final Path FILES = Directories.PROJECT.resolve("it-tests/target/chaos");

  private static Cluster shared;

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(Cluster::closeShared));
  }

  private final Flavor flavor;
  private final Path directory = Directories.create(FILES, "brokers");
  private final Proxy proxy = new Proxy();
  private final List<Node> nodes =
      IntStream.rangeClosed(1, 3).mapToObj(id -> Node.behind(proxy, id)).toList();
  private final Brokers brokers;
  private final Admin admin;
  private final Topics topics;

  private Cluster(Flavor flavor, boolean docker) {
    this.flavor = flavor;
    brokers =
        docker
            ? new DockerBrokers(flavor, nodes, directory)
            : new ForkedBrokers(flavor, nodes, directory);
    admin =
        Admin.create(
            Map.of(
                "bootstrap.servers", directServers(),
                "request.timeout.ms", 5_000,
                "default.api.timeout.ms", 10_000));
    topics = new Topics(admin);
  }

  /** Returns a healthy cluster. */
  public static synchronized Cluster shared(Flavor flavor) {
    boolean docker = Boolean.getBoolean("semel.chaos.docker");
    if (docker) {
      DockerBrokers.assumeDocker();
    }
    if (shared == null || shared.flavor != flavor) {
      closeShared();
      shared = new Cluster(flavor, docker);
    }
    shared.heal();
    return shared;
  }

  public static synchronized void closeShared() {
    if (shared != null) {
      shared.admin.close(Duration.ZERO);
      shared.proxy.close();
      shared.brokers.close();
      shared = null;
    }
  }

  /** Starts the dead brokers, waits until all replicas are in sync, and spreads the leaders. */
  public void heal() {
    nodes.forEach(brokers::start);
    Wait.until("three brokers in sync, whose logs are in " + directory, this::inSync);
    // A partition that misses this election only stays where it is.
    Wait.retrying(
        "an election", () -> admin.electLeaders(ElectionType.PREFERRED, null).partitions().get());
  }

  private boolean inSync() throws Exception {
    Set<String> names = admin.listTopics(new ListTopicsOptions().listInternal(true)).names().get();
    return liveBrokers().size() == nodes.size()
        && admin.describeTopics(names).allTopicNames().get().values().stream()
            .flatMap(topic -> topic.partitions().stream())
            .allMatch(Cluster::inSync);
  }

  private static boolean inSync(TopicPartitionInfo partition) {
    return partition.leader() != null && partition.isr().size() == partition.replicas().size();
  }

  private List<Integer> liveBrokers() {
    return Wait.get(admin.describeCluster().nodes()).stream().map(node -> node.id()).toList();
  }

  public void kill(int broker) {
    brokers.kill(node(broker));
  }

  public void stop(int broker) {
    brokers.stop(node(broker));
  }

  /** Limits the producers with these client ids to so many bytes a second. Null lifts the limit. */
  public void setQuota(Collection<String> clientIds, Double bytesPerSecond) {
    var rate = List.of(new ClientQuotaAlteration.Op("producer_byte_rate", bytesPerSecond));
    var changes =
        clientIds.stream()
            .map(id -> new ClientQuotaEntity(Map.of(ClientQuotaEntity.CLIENT_ID, id)))
            .map(client -> new ClientQuotaAlteration(client, rate))
            .toList();
    Wait.retrying(
        "a change of quotas",
        () -> {
          admin.alterClientQuotas(changes).all().get();
          return true;
        });
  }

  public void start(int broker) {
    brokers.start(node(broker));
  }

  /** Waits until the others have noticed that a broker is dead, and taken over from it. */
  public void awaitGone(int broker) {
    Wait.until("the fencing of broker " + broker, () -> !liveBrokers().contains(broker));
  }

  public int groupCoordinator(String group) {
    return Wait.retrying(
        "the coordinator of " + group,
        () ->
            admin.describeConsumerGroups(List.of(group)).all().get().get(group).coordinator().id());
  }

  public TransactionDescription transaction(String transactionalId) {
    return Wait.retrying(
        "a description of " + transactionalId,
        () ->
            admin
                .describeTransactions(List.of(transactionalId))
                .description(transactionalId)
                .get());
  }

  /**
   * Reads what is committed up to the high watermarks, and so waits for open transactions. Returns
   * the partitions in which one still held it back when {@link Wait#LIMIT} had passed.
   */
  public List<TopicPartition> readCommitted(
      Collection<TopicPartition> partitions, Consumer<ConsumerRecord<byte[], byte[]>> each) {
    try (var reader =
        new TopicReader<>(directServers(), "read_committed", new ByteArrayDeserializer())) {
      return reader.readTo(topics.ends(partitions), each);
    }
  }

  Node node(int broker) {
    return nodes.get(broker - 1);
  }

  /** Returns the addresses for feeders and checkers, which no fault of the proxy touches. */
  public String directServers() {
    return servers(Node::direct);
  }

  public String proxiedServers() {
    return servers(Node::proxy);
  }

  private String servers(ToIntFunction<Node> port) {
    return nodes.stream()
        .map(node -> Proxy.HOST + ":" + port.applyAsInt(node))
        .collect(Collectors.joining(","));
  }

  public Admin admin() {
    return admin;
  }

  public Topics topics() {
    return topics;
  }

  public Proxy proxy() {
    return proxy;
  }

  /** Returns the directory of the brokers' logs. */
  public Path logs() {
    return directory;
  }
}
