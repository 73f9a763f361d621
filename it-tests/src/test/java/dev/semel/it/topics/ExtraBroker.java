package dev.semel.it.topics;

import dev.semel.harness.Ports;
import dev.semel.harness.Wait;
import dev.semel.it.TestKafka;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;

/** A further broker for the cluster of a {@link TestKafka}, in this JVM. It can come and go. */
final class ExtraBroker {
  private final Admin admin;
  private final int id;
  private final Map<String, String> settings = new HashMap<>();
  private KafkaRaftServer server;

  ExtraBroker(TestKafka kafka, int id, Path directory) {
    this.admin = kafka.admin();
    this.id = id;
    var first = new ConfigResource(ConfigResource.Type.BROKER, "1");
    var config = Wait.get(admin.describeConfigs(List.of(first)).all()).get(first);
    for (String name :
        List.of(
            "controller.quorum.voters",
            "controller.listener.names",
            "auto.create.topics.enable",
            "log.cleaner.dedupe.buffer.size")) {
      settings.put(name, config.get(name).value());
    }
    settings.put("process.roles", "broker");
    settings.put("node.id", String.valueOf(id));
    settings.put("listeners", "PLAINTEXT://127.0.0.1:" + Ports.free());
    settings.put("log.dirs", directory.toString());
    settings.put("broker.heartbeat.interval.ms", "200");
    // The coordinators' topics are made on first use, and must lie on the broker that stays.
    Wait.retrying("a group coordinator", () -> kafka.offsets("nobody"));
    Wait.retrying(
        "a coordinator", () -> admin.fenceProducers(List.of("nobody")).epochId("nobody").get());
    Wait.unchecked(() -> format(directory.toString()));
  }

  private boolean format(String path) throws Exception {
    new Formatter()
        .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
        .setNodeId(id)
        .setClusterId(admin.describeCluster().clusterId().get())
        .setDirectories(List.of(path))
        .setMetadataLogDirectory(path)
        .setControllerListenerName("CONTROLLER")
        .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
        .run();
    return true;
  }

  void start() {
    if (server == null) {
      server = new KafkaRaftServer(new KafkaConfig(settings, false), Time.SYSTEM);
      server.startup();
      Wait.until("broker " + id + " in the cluster", this::listed);
    }
  }

  void stop() {
    if (server != null) {
      server.shutdown();
      server.awaitShutdown();
      server = null;
      Wait.until("a cluster without broker " + id, () -> !listed());
    }
  }

  private boolean listed() {
    return Wait.get(admin.describeCluster().nodes()).stream().anyMatch(node -> node.id() == id);
  }
}
