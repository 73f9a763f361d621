package dev.semel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.cli.text.Printable;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.Locale;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The {@code semel} command. Subcommands reach stdout and stderr through it, as their parent. */
@Command(
    name = "semel",
    description = "Exactly-once stream processing for Kafka.",
    versionProvider = Version.class,
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      DemoCommand.class,
      BrokerCommand.class,
      RunCommand.class,
      LoadCommand.class,
      TailCommand.class,
      StatusCommand.class,
      ReplayCommand.class,
      RedriveCommand.class,
      RescaleCommand.class,
      StateCommand.class,
      SinkCommand.class,
      PlanCommand.class,
      NewCommand.class,
      AdoptCommand.class
    })
public final class Main {
  private final Output out;
  private final PrintWriter err;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Show the version.")
  boolean version;

  private Main(Output out, PrintWriter err) {
    this.out = out;
    this.err = err;
  }

  /** Runs one command and exits: with 0, with 1 if it failed, or with 2 if it was mistyped. */
  public static void main(String[] args) {
    // Messages are in English, and so are their numbers.
    Locale.setDefault(Locale.Category.FORMAT, Locale.ROOT);
    System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8));
    System.exit(run(new FileOutputStream(FileDescriptor.out), System.err, args));
  }

  static int run(OutputStream stdout, OutputStream stderr, String... args) {
    PrintWriter err = new PrintWriter(stderr, true, UTF_8);
    Failures failures = new Failures(err);
    try {
      return new CommandLine(new Main(new Output(stdout), err))
          .setOut(new PrintWriter(stdout, true, UTF_8))
          .setErr(err)
          .setExpandAtFiles(false)
          .setCaseInsensitiveEnumValuesAllowed(true)
          .setParameterExceptionHandler((mistake, given) -> failures.reportUsage(mistake))
          .setExecutionExceptionHandler((failure, command, parsed) -> failures.report(failure))
          .execute(args);
    } catch (Error e) {
      return failures.report(e);
    }
  }

  /** Takes effect because a logger reads its level when it is made, and none is made before. */
  @Option(
      names = "--verbose",
      scope = ScopeType.INHERIT,
      description = "Also show the logs of Kafka's clients and broker.")
  void verbose(boolean verbose) {
    if (verbose) {
      System.setProperty("org.slf4j.simpleLogger.log.org.apache.kafka", "info");
      System.setProperty("org.slf4j.simpleLogger.log.kafka", "info");
    }
  }

  Output out() {
    return out;
  }

  /** Shows a line of progress or a remark on stderr. */
  void note(String text) {
    err.println(Printable.line(text));
  }
}
