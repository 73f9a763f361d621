package dev.semel.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.awaitility.Awaitility;

/** The packaged command in a process of its own. */
final class SemelProcess implements AutoCloseable {
  static final Path ROOT = Path.of(System.getProperty("semel.root"));

  private final Process process;
  private final Path out;
  private final Path err;

  private SemelProcess(Path scratch, List<String> arguments, String javaOptions) throws Exception {
    out = Files.createTempFile(scratch, "out", ".txt");
    err = Files.createTempFile(scratch, "err", ".txt");
    List<String> command = new ArrayList<>(List.of(ROOT.resolve("bin/semel").toString()));
    command.addAll(arguments);
    var builder =
        new ProcessBuilder(command).redirectOutput(out.toFile()).redirectError(err.toFile());
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder
        .environment()
        .put("JAVA_OPTS", "-Xmx512m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC " + javaOptions);
    process = builder.start();
  }

  static SemelProcess start(Path scratch, List<String> arguments) {
    return start(scratch, arguments, "");
  }

  static SemelProcess start(Path scratch, List<String> arguments, String javaOptions) {
    return TestKafka.unchecked(() -> new SemelProcess(scratch, arguments, javaOptions));
  }

  int awaitExit() {
    return awaitExit(Duration.ofSeconds(150));
  }

  int awaitExit(Duration limit) {
    boolean exited =
        TestKafka.unchecked(() -> process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS));
    assertThat(exited).as("exited within %s; its log:%n%s", limit, err()).isTrue();
    return process.exitValue();
  }

  /** Waits for the exit, which must be with status 0, and returns stdout. */
  String succeeds() {
    int status = awaitExit();
    assertThat(status).as(err()).isZero();
    return out();
  }

  /** Waits for the exit, which must be with status 1 and no stack trace, and returns stderr. */
  String fails() {
    assertThat(awaitExit()).as(out()).isEqualTo(1);
    assertThat(err()).doesNotContain("\tat ");
    return err();
  }

  String out() {
    return TestKafka.unchecked(() -> Files.readString(out));
  }

  String err() {
    return TestKafka.unchecked(() -> Files.readString(err));
  }

  void awaitLog(String text) {
    awaitText(this::err, text);
  }

  void awaitOut(String text) {
    awaitText(this::out, text);
  }

  /** Waits while the process lives, so that a failure shows its own cause. */
  private void awaitText(Supplier<String> written, String text) {
    Awaitility.await()
        .atMost(Duration.ofMinutes(5))
        .until(() -> !process.isAlive() || written.get().contains(text));
    assertThat(written.get()).as(err()).contains(text);
  }

  void terminate() {
    process.destroy();
  }

  void kill() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    kill();
  }
}
