package dev.semel.chaos.cluster;

import static dev.semel.chaos.proxy.Proxy.HOST;
import static org.junit.jupiter.api.Assumptions.abort;

import com.github.dockerjava.api.command.InspectContainerResponse;
import dev.semel.harness.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.Network;
import org.testcontainers.kafka.KafkaContainer;
import org.testcontainers.lifecycle.Startables;

/** Each broker in a container of the image apache/kafka, with its ports published on loopback. */
final class DockerBrokers implements Brokers {
  private final Path directory;
  private final Network network = Network.newNetwork();
  private final Map<Node, Container> containers = new HashMap<>();

  DockerBrokers(Flavor flavor, List<Node> nodes, Path directory) {
    this.directory = directory;
    String version =
        flavor == Flavor.KAFKA_3_9 ? "3.9.1" : System.getProperty("semel.kafka.version");
    for (Node node : nodes) {
      Map<String, String> settings = flavor.settings(node, nodes, "0.0.0.0", DockerBrokers::alias);
      containers.put(node, new Container("apache/kafka:" + version, node, settings, network));
    }
    // Together, since none is ready before there is a quorum.
    Startables.deepStart(containers.values()).join();
  }

  /** Skips the test, and says so, unless there is an engine. */
  static void assumeDocker() {
    if (!DockerClientFactory.instance().isDockerAvailable()) {
      String message = "SKIPPED: -Pdocker needs a Docker engine, and none was found.";
      System.err.println(message);
      abort(message);
    }
  }

  private static String alias(Node node) {
    return "broker-" + node.id();
  }

  @Override
  public void start(Node node) {
    Container container = containers.get(node);
    if (!container.isRunning()) {
      container.getDockerClient().startContainerCmd(container.getContainerId()).exec();
    }
  }

  @Override
  public void kill(Node node) {
    end(node, "KILL");
  }

  @Override
  public void stop(Node node) {
    end(node, "TERM");
  }

  private void end(Node node, String signal) {
    Container container = containers.get(node);
    container
        .getDockerClient()
        .killContainerCmd(container.getContainerId())
        .withSignal(signal)
        .exec();
    Wait.until("the end of " + alias(node), () -> !container.isRunning());
  }

  @Override
  public void close() {
    containers.forEach(
        (node, container) -> {
          Path log = directory.resolve(alias(node) + ".log");
          Wait.unchecked(() -> Files.writeString(log, container.getLogs()));
          container.stop();
        });
    network.close();
  }

  /** Has fixed ports and listeners, which must stay as they are when it is started again. */
  private static final class Container extends KafkaContainer {
    Container(String image, Node node, Map<String, String> settings, Network network) {
      super(image);
      withNetwork(network);
      withNetworkAliases(alias(node));
      withEnv("CLUSTER_ID", Flavor.CLUSTER_ID);
      withEnv("KAFKA_HEAP_OPTS", "-Xmx512m");
      settings.forEach(
          (name, value) ->
              withEnv("KAFKA_" + name.toUpperCase(Locale.ROOT).replace('.', '_'), value));
      setExposedPorts(List.of());
      setPortBindings(
          Stream.of(node.direct(), node.hidden()).map(p -> HOST + ":" + p + ":" + p).toList());
      withCommand("/etc/kafka/docker/run");
    }

    @Override
    protected void configure() {
      // The superclass would replace the listeners.
    }

    @Override
    protected void containerIsStarting(InspectContainerResponse info) {
      // The superclass would write a script that advertises listeners of its own.
    }
  }
}
