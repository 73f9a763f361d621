package dev.semel.bench;

import dev.semel.bench.job.Job;
import dev.semel.bench.meter.Broker;
import dev.semel.bench.meter.BrokerWarmUp;
import dev.semel.bench.report.LatencyChart;
import dev.semel.bench.report.Report;
import dev.semel.bench.report.Result;
import dev.semel.harness.Directories;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine;

/**
 * The driver behind {@code bin/bench}. The broker and each run have a JVM of their own; this one
 * writes the input, watches and checks. Results go to stdout, and progress to stderr.
 */
public final class Bench {
  private Bench() {}

  /** Exits with 0 if every output matched, with 2 on a bad command line, and otherwise with 1. */
  public static void main(String[] args) throws InterruptedException {
    System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "error");
    Options options = new Options();
    CommandLine commandLine = new CommandLine(options).setCaseInsensitiveEnumValuesAllowed(true);
    try {
      commandLine.parseArgs(args);
      if (options.help) {
        commandLine.usage(System.out);
        return;
      }
      System.exit(run(options, options.selectedJobs()) ? 0 : 1);
    } catch (CommandLine.ParameterException | IllegalArgumentException e) {
      System.err.println(e.getMessage());
      System.exit(2);
    } catch (BenchException | IOException | UncheckedIOException e) {
      System.err.println(e instanceof BenchException ? e.getMessage() : e);
      System.exit(1);
    }
  }

  private static boolean run(Options options, List<Job> jobs)
      throws BenchException, IOException, InterruptedException {
    Path logs = Files.createDirectories(options.directory.resolve("logs"));
    Path file = options.directory.resolve(options.suite + ".json");
    Files.deleteIfExists(file);
    Path scratch = Files.createTempDirectory(options.directory, "scratch-").toAbsolutePath();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> cleanUp(scratch)));

    List<Result> results = new ArrayList<>();
    String assignor = options.suite == Suite.CORE ? AssignorTiming.run() + "\n" : "";
    System.err.println("Starting and warming up the broker. Logs go to " + logs + ".");
    try (Broker broker =
        new Broker(scratch, Duration.ofMillis(options.delayMillis), logs.resolve("broker.log"))) {
      BrokerWarmUp.run(broker);
      for (Job job : jobs) {
        results.addAll(new Contest(options, job, broker, scratch, logs).run());
        Files.writeString(file, Report.json(results));
      }
    }
    System.out.print(Report.table(results));
    System.out.print(assignor + Report.means(results));
    Optional<String> chart =
        options.suite == Suite.LATENCY ? LatencyChart.of(results) : Optional.empty();
    if (chart.isPresent()) {
      Path drawn = Files.writeString(options.directory.resolve("latency.svg"), chart.get());
      System.err.println("Wrote " + drawn + ".");
    }
    System.err.println("Wrote " + file + ".");
    return results.stream().allMatch(Result::outputMatches);
  }

  /** Runs on Ctrl-C too, when the children may still be writing. */
  static void cleanUp(Path scratch) {
    for (ProcessHandle child : ProcessHandle.current().children().toList()) {
      child.destroyForcibly();
      child.onExit().join();
    }
    try {
      Directories.delete(scratch);
    } catch (UncheckedIOException e) {
      System.err.println("Cannot delete " + scratch + ": " + e);
    }
  }
}
