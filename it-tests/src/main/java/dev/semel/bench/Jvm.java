package dev.semel.bench;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * A child JVM. Closing its stdin is the signal to stop, so a child does not outlive the driver,
 * however the driver ends.
 */
final class Jvm implements AutoCloseable {
  static final String OWN_CLASS_PATH = System.getProperty("java.class.path");
  private static final int STOP_TIMEOUT_SECONDS = 60;

  private final Process process;
  private final Path log;

  Jvm(String classPath, String main, List<String> options, List<String> arguments, Path log)
      throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
    command.addAll(options);
    command.addAll(List.of("-cp", classPath, main));
    command.addAll(arguments);
    this.log = log;
    process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
            .start();
  }

  /** Blocks, in a child, until the driver wants it to stop. */
  static void awaitStopSignal() throws IOException {
    System.in.transferTo(OutputStream.nullOutputStream());
  }

  void checkAlive() throws BenchException {
    if (!process.isAlive()) {
      throw failure("exited with status " + process.exitValue());
    }
  }

  BenchException failure(String what) {
    return new BenchException("The process " + what + ". Its log is " + log + ".");
  }

  /** Returns the user and system time of all its threads so far. */
  Duration cpu() throws BenchException {
    return process.info().totalCpuDuration().orElseThrow(() -> failure("shows no CPU time"));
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
  void stop() throws BenchException, IOException, InterruptedException {
    process.getOutputStream().close();
    if (!process.waitFor(STOP_TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
      throw failure("did not stop in " + STOP_TIMEOUT_SECONDS + " s");
    }
    if (process.exitValue() != 0) {
      throw failure("exited with status " + process.exitValue());
    }
  }

  /** Kills it, if it still runs. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
