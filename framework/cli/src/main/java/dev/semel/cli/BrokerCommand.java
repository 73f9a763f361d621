package dev.semel.cli;

import dev.semel.testing.EmbeddedBroker;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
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

  private void serve(Path data, CompletableFuture<?> stop) {
    try (EmbeddedBroker broker = EmbeddedBroker.start(data, port, Map.of())) {
      semel.out().line("Kafka is ready at " + broker.bootstrapServers());
      stop.join();
    }
  }
}
