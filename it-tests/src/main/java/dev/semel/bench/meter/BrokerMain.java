package dev.semel.bench.meter;

import dev.semel.harness.Jvm;
import dev.semel.testing.EmbeddedBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;

/**
 * The broker's process. It takes its data directory and a file to write its address to, and stops
 * when its stdin closes.
 */
final class BrokerMain {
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
    try (EmbeddedBroker broker = EmbeddedBroker.start(Path.of(args[0]), 0, SETTINGS)) {
      Path draft = Files.writeString(Path.of(args[1] + ".draft"), broker.bootstrapServers());
      Files.move(draft, Path.of(args[1]), StandardCopyOption.ATOMIC_MOVE);
      Jvm.awaitStopSignal();
    }
  }
}
