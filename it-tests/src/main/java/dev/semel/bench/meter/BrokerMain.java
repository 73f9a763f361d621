package dev.semel.bench.meter;

import dev.semel.harness.Jvm;
import dev.semel.testing.EmbeddedBroker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The broker's process. It takes its data directory, a file to write its address to, and the
 * milliseconds that engines are away. It stops when its stdin closes.
 */
final class BrokerMain {
  private static final String HOST = "127.0.0.1:";
  private static final Map<String, String> SETTINGS =
      Map.of(
          // Deleted topics leave the disk at once, and not during a later run.
          "log.segment.delete.delay.ms",
          "200",
          "log.initial.task.delay.ms",
          "200",
          // Ten seconds otherwise, which an engine that waits out a dead transaction would wait
          // too.
          "transaction.abort.timed.out.transaction.cleanup.interval.ms",
          "500",
          "socket.receive.buffer.bytes",
          "-1",
          "socket.send.buffer.bytes",
          "-1");

  private BrokerMain() {}

  public static void main(String[] args) throws IOException {
    int[] ports = freePorts();
    Duration delay = Duration.ofMillis(Long.parseLong(args[2]));
    try (DelayedLink link = new DelayedLink(ports[1], delay);
        EmbeddedBroker broker =
            EmbeddedBroker.start(Path.of(args[0]), ports[0], settings(ports, link.port()))) {
      String forEngines = delay.isZero() ? broker.bootstrapServers() : HOST + link.port();
      Path draft =
          Files.write(Path.of(args[1] + ".draft"), List.of(broker.bootstrapServers(), forEngines));
      Files.move(draft, Path.of(args[1]), StandardCopyOption.ATOMIC_MOVE);
      Jvm.awaitStopSignal();
    }
  }

  /** For the driver, for the link, and for the controller. */
  private static int[] freePorts() throws IOException {
    InetAddress host = InetAddress.getLoopbackAddress();
    try (ServerSocket near = new ServerSocket(0, 1, host);
        ServerSocket far = new ServerSocket(0, 1, host);
        ServerSocket controller = new ServerSocket(0, 1, host)) {
      return new int[] {near.getLocalPort(), far.getLocalPort(), controller.getLocalPort()};
    }
  }

  private static Map<String, String> settings(int[] ports, int linkPort) {
    String near = "PLAINTEXT://" + HOST + ports[0];
    Map<String, String> all = new HashMap<>(SETTINGS);
    all.put("listeners", near + ",FAR://" + HOST + ports[1] + ",CONTROLLER://" + HOST + ports[2]);
    all.put("advertised.listeners", near + ",FAR://" + HOST + linkPort);
    all.put(
        "listener.security.protocol.map", "PLAINTEXT:PLAINTEXT,FAR:PLAINTEXT,CONTROLLER:PLAINTEXT");
    all.put("controller.quorum.voters", "1@" + HOST + ports[2]);
    return all;
  }
}
