package dev.semel.chaos.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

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

  private Child(List<String> command, Path log) throws IOException {
    this.log = log;
    Files.createDirectories(log.getParent());
    logStart = Files.exists(log) ? Math.toIntExact(Files.size(log)) : 0;
    process =
        new ProcessBuilder(command)
            .directory(log.getParent().toFile())
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(log.toFile()))
            .start();
    guard =
        new ProcessBuilder("sh", "-c", GUARD, String.valueOf(process.pid()))
            .redirectError(Redirect.DISCARD)
            .start();
    // Through the handle, which leaves the guard's input open: the process id may be reused.
    var unused = process.onExit().thenRun(guard.toHandle()::destroyForcibly);
  }

  public static Child start(List<String> command, Path log) {
    return Wait.unchecked(() -> new Child(command, log));
  }

  /** Sends a signal, such as STOP, and returns once it is sent. */
  public synchronized void signal(String name) {
    writeLine(guard, name);
    if (Wait.unchecked(() -> guard.getInputStream().read()) < 0 && alive()) {
      throw new IllegalStateException("Could not send " + name + " to " + pid() + ".");
    }
  }

  /** Writes a line to the process's standard input. */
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

  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  public int awaitExit() {
    Wait.until("the end of the process that writes " + log, () -> !alive());
    return process.exitValue();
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
