package dev.semel.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** A process that takes signals, appends to a log, and dies with this JVM. */
public final class Child {
  /**
   * Sends each signal that it reads. Its input ends when this JVM does, however that comes about,
   * and it then kills the child, which could not notice by itself while it is stopped.
   */
  private static final String GUARD =
      "trap '' INT HUP TERM; while read s; do kill -$s $0; echo; done; kill -KILL $0";

  private final Process process;
  private final Process guard;
  private final Path log;
  private final int logStart;

  private Child(ProcessBuilder builder, Path log) throws IOException {
    this.log = log;
    Files.createDirectories(directoryOf(log));
    logStart = Files.exists(log) ? Math.toIntExact(Files.size(log)) : 0;
    if (builder.redirectOutput().equals(Redirect.PIPE)) {
      builder.redirectErrorStream(true).redirectOutput(Redirect.appendTo(log.toFile()));
    } else {
      builder.redirectError(Redirect.appendTo(log.toFile()));
    }
    process = builder.start();
    guard =
        new ProcessBuilder("sh", "-c", GUARD, String.valueOf(process.pid()))
            .redirectError(Redirect.DISCARD)
            .start();
    // Through the handle, which leaves the guard's input open: the process id may be reused.
    var unused = process.onExit().thenRun(guard.toHandle()::destroyForcibly);
  }

  /** Starts a command in the directory of its log. */
  public static Child start(List<String> command, Path log) {
    return start(new ProcessBuilder(command).directory(directoryOf(log).toFile()), log);
  }

  /** The log gets standard error, and standard output too unless the builder redirects that. */
  public static Child start(ProcessBuilder builder, Path log) {
    return Wait.unchecked(() -> new Child(builder, log));
  }

  private static Path directoryOf(Path log) {
    return Objects.requireNonNull(log.toAbsolutePath().getParent());
  }

  /** Sends a signal, such as STOP, and returns once it is sent. */
  public synchronized void signal(String name) {
    writeLine(guard, name);
    if (Wait.unchecked(() -> guard.getInputStream().read()) < 0 && alive()) {
      throw new IllegalStateException("Could not send " + name + " to " + pid() + ".");
    }
  }

  /** Writes text and a line end to the process's standard input. */
  public void tell(String line) {
    writeLine(process, line);
  }

  private static void writeLine(Process to, String line) {
    try {
      to.getOutputStream().write((line + "\n").getBytes(UTF_8));
      to.getOutputStream().flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Ends the process's standard input. */
  public void closeInput() {
    try {
      process.getOutputStream().close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sends SIGTERM, if the process still runs. */
  public void terminate() {
    process.destroy();
  }

  /** Sends SIGKILL to the process and to those that it has started, and waits for its death. */
  public void kill() {
    if (alive()) {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
    }
    process.destroyForcibly().onExit().join();
  }

  /** Returns the exit status, as soon as there is one. */
  public int awaitExit() {
    if (!exitsWithin(Wait.LIMIT)) {
      throw new AssertionError("The process that writes " + log + " has not ended.");
    }
    return process.exitValue();
  }

  public boolean exitsWithin(Duration limit) {
    return Wait.unchecked(() -> process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS));
  }

  /** Returns the user and system time of all its threads so far, where the system tells it. */
  public Optional<Duration> cpu() {
    return process.info().totalCpuDuration();
  }

  public boolean alive() {
    return process.isAlive();
  }

  public long pid() {
    return process.pid();
  }

  /** Returns what this process has written, without what its predecessors left in the file. */
  public String log() {
    byte[] all = Wait.unchecked(() -> Files.readAllBytes(log));
    return new String(all, logStart, all.length - logStart, UTF_8);
  }
}
