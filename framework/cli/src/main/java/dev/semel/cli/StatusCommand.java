package dev.semel.cli;

import dev.semel.internal.admin.Connection;
import dev.semel.internal.admin.Peers;
import dev.semel.internal.admin.Status;
import dev.semel.internal.control.Registry;
import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.settings.Settings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "status",
    description =
        "Show how far a pipeline has come, and what holds it back. It need not be running.",
    sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class StatusCommand implements Callable<Integer> {
  private static final Duration WATCH_GAP = Duration.ofSeconds(2);

  @ParentCommand Main semel;

  @Parameters(paramLabel = "NAME", description = "The pipeline's name.")
  String name;

  @Option(names = "--json", description = "Print one line of JSON.")
  boolean json;

  @Option(names = "--watch", description = "Print it again every two seconds.")
  boolean watch;

  @Mixin KafkaOptions kafka;

  @Override
  public Integer call() throws InterruptedException {
    Settings settings = kafka.toSettings();
    try (Connection connection = Connection.open(settings, name)) {
      Registry registry = connection.registry();
      Peers peers = new Peers(registry, settings.httpToken());
      while (true) {
        try {
          Status status = Status.read(registry, connection.cluster());
          StatusReport report = new StatusReport(status, peers.statusOf(status.members()));
          semel.out().lines(json ? List.of(report.json()) : report.lines());
        } catch (KafkaFault e) {
          if (!watch || !e.worthRetrying()) {
            throw e;
          }
          semel.note(String.valueOf(e.getMessage()));
        }
        if (!watch) {
          return 0;
        }
        Thread.sleep(WATCH_GAP.toMillis());
        semel.out().lines(json ? List.of() : List.of(""));
      }
    }
  }
}
