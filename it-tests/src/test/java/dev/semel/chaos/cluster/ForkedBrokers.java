package dev.semel.chaos.cluster;

import static dev.semel.chaos.proxy.Proxy.HOST;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.harness.Child;
import dev.semel.harness.ClassArchive;
import dev.semel.harness.Directories;
import dev.semel.harness.Jvm;
import dev.semel.harness.Wait;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Each broker in a JVM of its own, on loopback. */
final class ForkedBrokers implements Brokers {
  private final Path directory;
  private final ClassArchive classes;
  private final Map<Node, Child> running = new HashMap<>();

  ForkedBrokers(Flavor flavor, List<Node> nodes, Path directory) {
    this.directory = directory;
    this.classes = ClassArchive.of(classPath(flavor));
    for (Node node : nodes) {
      Map<String, String> settings = flavor.settings(node, nodes, HOST, any -> HOST);
      settings.put("log.dirs", directory.resolve("data/" + node.id()).toString());
      List<String> lines = settings.entrySet().stream().map(Object::toString).toList();
      Wait.unchecked(() -> Files.write(settingsOf(node), lines));
    }
    for (Child format : nodes.stream().map(this::format).toList()) {
      assertThat(format.awaitExit()).as(format.log()).isZero();
    }
  }

  private static List<Path> classPath(Flavor flavor) {
    if (flavor != Flavor.KAFKA_3_9) {
      return Stream.of(Jvm.OWN_CLASS_PATH.split(File.pathSeparator)).map(Path::of).toList();
    }
    Path libraries = Directories.PROJECT.resolve("it-tests/kafka-3.9/target/lib");
    assertThat(libraries).as("Kafka 3.9, which -Pchaos fetches").isDirectory();
    return Directories.tree(libraries);
  }

  private Child format(Node node) {
    String settings = settingsOf(node).toString();
    return java(node, "kafka.tools.StorageTool", "format", "-t", Flavor.CLUSTER_ID, "-c", settings);
  }

  @Override
  public void start(Node node) {
    if (!running.containsKey(node) || !running.get(node).alive()) {
      running.put(node, java(node, "kafka.Kafka", settingsOf(node).toString()));
    }
  }

  private Child java(Node node, String... arguments) {
    List<String> command = classes.command(512);
    List.of(
            "logFile=System.err",
            "defaultLogLevel=warn",
            "showDateTime=true",
            "dateTimeFormat=HH:mm:ss.SSS",
            "log.kafka.coordinator=info",
            "log.org.apache.kafka.coordinator=info")
        .forEach(setting -> command.add("-Dorg.slf4j.simpleLogger." + setting));
    command.addAll(List.of(arguments));
    return Child.start(command, directory.resolve("broker-" + node.id() + ".log"));
  }

  private Path settingsOf(Node node) {
    return directory.resolve("broker-" + node.id() + ".properties");
  }

  @Override
  public void kill(Node node) {
    running.get(node).kill();
  }

  @Override
  public void stop(Node node) {
    running.get(node).terminate();
    running.get(node).awaitExit();
  }

  @Override
  public void close() {
    running.values().forEach(Child::kill);
    classes.make();
    Directories.delete(directory.resolve("data"));
  }
}
