package dev.semel.cli;

import dev.semel.SemelException;
import dev.semel.cli.demo.Demo;
import dev.semel.testing.EmbeddedBroker;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "demo",
    description = "Start a broker, kill a running ledger under load, and check every balance.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class DemoCommand implements Callable<Integer> {
  @ParentCommand Main semel;

  @Option(
      names = "--watch",
      description =
          "Then keep the ledger running under load, and print the address of its dashboard.")
  boolean watch;

  @Override
  public Integer call() throws Exception {
    ClassLoader examples = TopologyJars.bundled().loader();
    // Not an interrupt, which would close the broker's files if it came while they are opened.
    AtomicBoolean stopped = new AtomicBoolean();
    try (StopSignals signals = StopSignals.run(() -> stopped.set(true));
        TempDirectory scratch = TempDirectory.create("semel-demo-");
        EmbeddedBroker broker = EmbeddedBroker.start(scratch.path().resolve("kafka"), 0, Map.of());
        Demo demo =
            new Demo(
                broker.bootstrapServers(),
                scratch.path(),
                ownCommand(),
                semel.out()::line,
                stopped::get)) {
      semel.out().line("Started a Kafka broker at " + broker.bootstrapServers() + ".");
      demo.ledger();
      demo.flights(examples);
      semel.out().line("All exact.");
      if (watch) {
        demo.watch();
      }
    }
    return 0;
  }

  /** Returns the command line that runs this program again. */
  private static List<String> ownCommand() {
    return List.of(
        ProcessHandle.current()
            .info()
            .command()
            .orElseThrow(() -> new SemelException("Cannot tell where this JVM's java is.")),
        "--enable-native-access=ALL-UNNAMED",
        // These processes live for seconds, so starting fast matters more than peak speed.
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-Xmx512m",
        "-D" + TopologyJars.EXAMPLES + "=" + System.getProperty(TopologyJars.EXAMPLES),
        "-cp",
        System.getProperty("java.class.path"),
        Main.class.getName());
  }
}
