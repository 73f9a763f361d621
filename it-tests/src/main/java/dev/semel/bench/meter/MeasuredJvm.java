package dev.semel.bench.meter;

import dev.semel.bench.BenchException;
import dev.semel.harness.Child;
import dev.semel.harness.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The JVM of the broker or of an engine, and what it uses. Closing its stdin is the signal to stop.
 * What goes wrong with it is a {@link BenchException} that names its log.
 */
final class MeasuredJvm implements AutoCloseable {
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(60);

  private final Child process;
  private final Path log;

  MeasuredJvm(
      String classPath, String main, List<String> options, List<String> arguments, Path log) {
    List<String> all = new ArrayList<>(List.of("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"));
    all.add("-Dorg.slf4j.simpleLogger.log.dev.semel.internal.snapshot=info");
    all.addAll(options);
    List<String> command = Jvm.command(classPath, all);
    command.add(main);
    command.addAll(arguments);
    this.log = log;
    process = Child.start(new ProcessBuilder(command), log);
  }

  void checkAlive() throws BenchException {
    if (!process.alive()) {
      throw failure("exited with status " + process.awaitExit());
    }
  }

  BenchException failure(String what) {
    return new BenchException("The process " + what + ". Its log is " + log + ".");
  }

  /** Returns the user and system time of all its threads so far. */
  Duration cpu() throws BenchException {
    return process.cpu().orElseThrow(() -> failure("shows no CPU time"));
  }

  /**
   * Returns the time that its live threads with this end of their names have used, by a thread
   * dump.
   */
  Duration cpuOfThreads(String suffix) throws BenchException {
    Path jcmd = Path.of(Jvm.HOME, "bin", "jcmd");
    Child dump =
        Child.start(
            List.of(jcmd.toString(), String.valueOf(process.pid()), "Thread.print"),
            log.resolveSibling("threads.log"));
    if (dump.awaitExit() != 0) {
      throw failure("gave no thread dump");
    }
    double millis =
        Pattern.compile(Pattern.quote(suffix) + "\" .* cpu=([\\d.]+)ms")
            .matcher(dump.log())
            .results()
            .mapToDouble(found -> Double.parseDouble(found.group(1)))
            .reduce(Double::sum)
            .orElseThrow(() -> failure("has no thread named *" + suffix));
    return Duration.ofMillis(Math.round(millis));
  }

  /** Returns the most memory that it has had resident, or NaN on a system without /proc. */
  double peakRssBytes() throws IOException {
    Path status = Path.of("/proc", String.valueOf(process.pid()), "status");
    if (Files.exists(status)) {
      for (String line : Files.readAllLines(status)) {
        if (line.startsWith("VmHWM:")) {
          return 1024.0 * Long.parseLong(line.replaceAll("\\D", ""));
        }
      }
    }
    return Double.NaN;
  }

  /** Asks it to stop, and waits until it has done so cleanly. */
  void stop() throws BenchException {
    process.closeInput();
    if (!process.exitsWithin(STOP_TIMEOUT)) {
      throw failure("did not stop in " + STOP_TIMEOUT.toSeconds() + " s");
    }
    if (process.awaitExit() != 0) {
      throw failure("exited with status " + process.awaitExit());
    }
  }

  /** Kills it, if it still runs. */
  @Override
  public void close() {
    process.kill();
  }
}
