package dev.semel.testing;

import dev.semel.SemelException;
import dev.semel.internal.store.DirectoryLock;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;

/**
 * A real single-node Kafka broker in KRaft mode, inside this JVM and on loopback only. It supports
 * transactions and both group protocols, and does not create topics by itself.
 */
public final class EmbeddedBroker implements AutoCloseable {
  private static final String HOST = "127.0.0.1";
  private static final String LOCK_FILE = "broker.lock";
  private static final int NODE_ID = 1;

  private final KafkaRaftServer server;
  private final int port;
  private final DirectoryLock lock;

  private EmbeddedBroker(KafkaRaftServer server, int port, DirectoryLock lock) {
    this.lock = lock;
    this.server = server;
    this.port = port;
  }

  /**
   * Starts a broker and returns once it takes requests.
   *
   * @param directory where it keeps its data: new, empty, or that of an earlier broker, whose
   *     topics then come back. It is left in place on {@link #close}
   * @param port the port for clients, or 0 for any free one
   * @param overrides broker settings that replace the defaults
   * @throws SemelException if the port is taken or the directory cannot be used
   */
  public static EmbeddedBroker start(Path directory, int port, Map<String, String> overrides) {
    int clientPort;
    int controllerPort;
    try (ServerSocket clients = bind(port);
        ServerSocket controller = bind(0)) {
      clientPort = clients.getLocalPort();
      controllerPort = controller.getLocalPort();
    } catch (IOException | IllegalArgumentException e) {
      throw new SemelException("Cannot listen on port " + port + ": " + e.getMessage() + ".", e);
    }
    Map<String, String> settings = defaults(directory, clientPort, controllerPort);
    settings.putAll(overrides);
    DirectoryLock lock = null;
    try {
      KafkaConfig config = new KafkaConfig(settings, false);
      checkHoldsNothingElse(directory);
      // Kafka takes its own lock only after it has opened, and may have changed, the metadata log.
      lock = DirectoryLock.tryAcquire(directory, LOCK_FILE);
      if (lock == null) {
        throw new SemelException("Another broker is using the directory " + directory + ".");
      }
      format(directory);
      KafkaRaftServer server = new KafkaRaftServer(config, Time.SYSTEM);
      try {
        server.startup();
      } catch (RuntimeException e) {
        server.shutdown();
        throw e;
      }
      return new EmbeddedBroker(server, clientPort, lock);
    } catch (Exception e) {
      if (lock != null) {
        lock.close();
      }
      throw e instanceof SemelException known
          ? known
          : new SemelException("Cannot start a broker in " + directory + ": " + e.getMessage(), e);
    }
  }

  private static ServerSocket bind(int port) throws IOException {
    return new ServerSocket(port, 1, InetAddress.getAllByName(HOST)[0]);
  }

  private static Map<String, String> defaults(Path directory, int port, int controllerPort) {
    String clients = "PLAINTEXT://" + HOST + ":" + port;
    Map<String, String> settings = new HashMap<>();
    settings.put("process.roles", "broker,controller");
    settings.put("node.id", String.valueOf(NODE_ID));
    settings.put("controller.quorum.voters", NODE_ID + "@" + HOST + ":" + controllerPort);
    settings.put("controller.listener.names", "CONTROLLER");
    settings.put("listeners", clients + ",CONTROLLER://" + HOST + ":" + controllerPort);
    settings.put("advertised.listeners", clients);
    settings.put("log.dirs", directory.toAbsolutePath().toString());
    settings.put("auto.create.topics.enable", "false");
    settings.put("offsets.topic.replication.factor", "1");
    settings.put("offsets.topic.num.partitions", "1");
    settings.put("transaction.state.log.replication.factor", "1");
    settings.put("transaction.state.log.min.isr", "1");
    settings.put("transaction.state.log.num.partitions", "1");
    settings.put("share.coordinator.state.topic.replication.factor", "1");
    settings.put("share.coordinator.state.topic.min.isr", "1");
    settings.put("group.initial.rebalance.delay.ms", "0");
    settings.put("group.min.session.timeout.ms", "1000");
    settings.put("log.cleaner.dedupe.buffer.size", String.valueOf(32 << 20));
    return settings;
  }

  private static boolean formatted(Path directory) {
    return Files.exists(directory.resolve("meta.properties"));
  }

  private static void checkHoldsNothingElse(Path directory) throws IOException {
    try (Stream<Path> entries = Files.list(Files.createDirectories(directory))) {
      if (!formatted(directory) && entries.anyMatch(entry -> !entry.endsWith(LOCK_FILE))) {
        throw new IOException("the directory holds files that are not a broker's.");
      }
    }
  }

  private static void format(Path directory) throws Exception {
    if (formatted(directory)) {
      return;
    }
    String path = directory.toAbsolutePath().toString();
    new Formatter()
        .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
        .setNodeId(NODE_ID)
        .setClusterId(Uuid.randomUuid().toString())
        .setDirectories(List.of(path))
        .setMetadataLogDirectory(path)
        .setControllerListenerName("CONTROLLER")
        .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
        .run();
  }

  /** Returns the value for a client's {@code bootstrap.servers}. */
  public String bootstrapServers() {
    return HOST + ":" + port;
  }

  /** Stops the broker and waits until it has stopped. */
  @Override
  public void close() {
    server.shutdown();
    server.awaitShutdown();
    lock.close();
  }
}
