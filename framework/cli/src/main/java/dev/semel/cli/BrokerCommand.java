package dev.semel.cli;

import dev.semel.testing.EmbeddedBroker;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.utils.internals.Exit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "broker",
    description = "Run a single-node Kafka on loopback, for development.",
    sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class BrokerCommand implements Runnable {
  @ParentCommand Main semel;

  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The port for clients, or 0 for any free one. Default: 9092.")
  int port = 9092;

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Where to keep the data. Default: a temporary directory, removed at exit.")
  @Nullable Path directory;

  @Override
  public void run() {
    Exit.setHaltProcedure(this::halt);
    Exit.setExitProcedure(this::halt);
    // Not an interrupt, which would close the broker's files if it came while they are opened.
    CompletableFuture<Boolean> stop = new CompletableFuture<>();
    try (StopSignals signals = StopSignals.run(() -> stop.complete(true))) {
      if (directory != null) {
        serve(directory, stop);
      } else {
        try (TempDirectory temporary = TempDirectory.create("semel-broker-")) {
          serve(temporary.path(), stop);
        }
      }
    }
  }

  /** Kafka ends the process on a fatal fault, and gives the reason only to its silenced log. */
  private void halt(int status, @Nullable String message) {
    semel.note("semel: The broker met a fatal fault. Start it with --verbose to see which.");
    Runtime.getRuntime().halt(status);
  }

  private void serve(Path data, CompletableFuture<?> stop) {
    try (EmbeddedBroker broker = EmbeddedBroker.start(data, port, Map.of())) {
      semel.out().line("Kafka is ready at " + broker.bootstrapServers());
      stop.join();
    }
  }
}
