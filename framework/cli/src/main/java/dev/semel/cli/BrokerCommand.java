package dev.semel.cli;

import dev.semel.SemelException;
import dev.semel.cli.text.FileErrors;
import dev.semel.testing.EmbeddedBroker;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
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
        requireUnused(directory);
        serve(directory, stop);
      } else {
        try (TempDirectory temporary = TempDirectory.create("semel-broker-")) {
          serve(temporary.path(), stop);
        }
      }
    }
  }

  /** Kafka takes this lock only after it has opened, and may have changed, the metadata log. */
  private static void requireUnused(Path data) {
    Path lockFile = data.resolve(".lock");
    if (!Files.exists(lockFile)) {
      return;
    }
    try (FileChannel channel = FileChannel.open(lockFile, StandardOpenOption.WRITE);
        FileLock lock = channel.tryLock()) {
      if (lock == null) {
        throw new SemelException("Another broker is using the directory " + data + ".");
      }
    } catch (IOException e) {
      throw new SemelException("Cannot use " + data + ": " + FileErrors.reason(e) + ".", e);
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
