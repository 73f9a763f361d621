package dev.semel.chaos.cluster;

import static dev.semel.chaos.proxy.Proxy.HOST;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The kinds of cluster, and their brokers' settings. */
public enum Flavor {
  CURRENT,

  /** Forgets an idle transactional id after five seconds, and unused offsets after a minute. */
  FORGETFUL,

  KAFKA_3_9;

  static final String CLUSTER_ID = "c2VtZWwtY2hhb3Mtc3VpdA";

  private static final String COMMON =
      """
      process.roles=broker,controller
      controller.listener.names=CONTROLLER
      inter.broker.listener.name=INTERNAL
      listener.security.protocol.map=DIRECT:PLAINTEXT,PROXIED:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
      auto.create.topics.enable=false
      auto.leader.rebalance.enable=false
      default.replication.factor=3
      min.insync.replicas=2
      offsets.topic.replication.factor=3
      offsets.topic.num.partitions=3
      transaction.state.log.replication.factor=3
      transaction.state.log.min.isr=2
      transaction.state.log.num.partitions=3
      transaction.abort.timed.out.transaction.cleanup.interval.ms=500
      broker.heartbeat.interval.ms=500
      broker.session.timeout.ms=4000
      replica.fetch.backoff.ms=100
      group.initial.rebalance.delay.ms=0
      group.min.session.timeout.ms=1000
      group.consumer.min.heartbeat.interval.ms=500
      group.consumer.heartbeat.interval.ms=500
      group.consumer.min.session.timeout.ms=1000
      group.consumer.max.session.timeout.ms=600000
      log.cleaner.backoff.ms=500
      log.cleaner.dedupe.buffer.size=8388608
      log.index.size.max.bytes=1048576
      log.segment.delete.delay.ms=1000
      num.network.threads=1
      num.io.threads=4
      """;

  private static final String FORGETTING =
      """
      transactional.id.expiration.ms=5000
      transaction.remove.expired.transaction.cleanup.interval.ms=500
      offsets.retention.minutes=1
      offsets.retention.check.interval.ms=500
      """;

  /** {@code hostOf} gives the name under which the brokers reach each other. */
  Map<String, String> settings(
      Node node, List<Node> all, String bindHost, Function<Node, String> hostOf) {
    Map<String, String> settings = new TreeMap<>();
    (this == FORGETFUL ? COMMON + FORGETTING : COMMON)
        .lines()
        .map(line -> line.split("=", 2))
        .forEach(pair -> settings.put(pair[0], pair[1]));
    settings.put("node.id", String.valueOf(node.id()));
    settings.put(
        "controller.quorum.voters",
        all.stream()
            .map(voter -> voter.id() + "@" + hostOf.apply(voter) + ":" + voter.controller())
            .collect(Collectors.joining(",")));
    settings.put(
        "listeners",
        String.join(
            ",",
            listener("DIRECT", bindHost, node.direct()),
            listener("PROXIED", bindHost, node.hidden()),
            listener("INTERNAL", bindHost, node.internal()),
            listener("CONTROLLER", bindHost, node.controller())));
    settings.put(
        "advertised.listeners",
        String.join(
            ",",
            listener("DIRECT", HOST, node.direct()),
            listener("PROXIED", HOST, node.proxy()),
            listener("INTERNAL", hostOf.apply(node), node.internal()),
            listener("CONTROLLER", hostOf.apply(node), node.controller())));
    return settings;
  }

  private static String listener(String name, String host, int port) {
    return name + "://" + host + ":" + port;
  }
}
