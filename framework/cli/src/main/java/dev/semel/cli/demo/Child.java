package dev.semel.cli.demo;

import dev.semel.SemelException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A {@code semel run} process, which can be killed and started again. */
final class Child {
  private final String name;
  private final ProcessBuilder builder;
  private final Path log;
  private @Nullable Process process;

  Child(String name, List<String> command, Path log) {
    this.name = name;
    this.log = log;
    this.builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
  }

  void start() throws IOException {
    process = builder.start();
  }

  /** Sends SIGKILL, and waits for the death. */
  void kill() {
    if (process != null) {
      process.destroyForcibly().onExit().join();
      process = null;
    }
  }

  /** Sends SIGTERM. */
  void terminate() {
    if (process != null) {
      process.destroy();
    }
  }

  /** Returns whether it has exited with status 0, and throws if it has with any other. */
  boolean finished() {
    if (process == null || process.isAlive()) {
      return false;
    }
    if (process.exitValue() != 0) {
      throw new SemelException(
          "%s exited with status %d: %s".formatted(this, process.exitValue(), lastWords()));
    }
    return true;
  }

  /** Returns the first match in its log. */
  Optional<String> logged(Pattern pattern) throws IOException {
    return pattern
        .matcher(new String(Files.readAllBytes(log), StandardCharsets.UTF_8))
        .results()
        .map(MatchResult::group)
        .findFirst();
  }

  private String lastWords() {
    try {
      List<String> lines = Files.readAllLines(log, StandardCharsets.UTF_8);
      return String.join(" | ", lines.subList(Math.max(0, lines.size() - 3), lines.size()));
    } catch (IOException e) {
      return "its log cannot be read.";
    }
  }

  @Override
  public String toString() {
    return process == null ? "process " + name : "process " + name + " (pid " + process.pid() + ")";
  }
}
