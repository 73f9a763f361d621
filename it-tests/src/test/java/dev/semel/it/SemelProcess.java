package dev.semel.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.harness.Child;
import dev.semel.harness.ClassArchive;
import dev.semel.harness.Directories;
import dev.semel.harness.Jvm;
import dev.semel.harness.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.awaitility.Awaitility;

/** The packaged command in a process of its own. */
public final class SemelProcess implements AutoCloseable {
  /** What a worker logs as it begins to work. */
  public static final String AT_WORK = "takes the tasks";

  private final ClassArchive classes = ClassArchive.ofCommand();
  private final Child process;
  private final Path out;

  private SemelProcess(Path scratch, List<String> arguments, String javaOptions) throws Exception {
    out = Files.createTempFile(scratch, "out", ".txt");
    List<String> command =
        new ArrayList<>(List.of(Directories.PROJECT.resolve("bin/semel").toString()));
    command.addAll(arguments);
    List<String> options = Jvm.cheapOptions(512);
    if (javaOptions.isEmpty()) {
      // A JVM that cannot use the archive would say so on stdout, which the tests compare.
      options.addAll(List.of(classes.relativeOption(), "-Xlog:disable"));
    } else {
      // Such a test may measure the process's memory, which an archive would change.
      options.add(javaOptions);
    }
    var builder = new ProcessBuilder(command).redirectOutput(out.toFile());
    builder.environment().put("JAVA_HOME", Jvm.HOME);
    builder.environment().put("JAVA_OPTS", String.join(" ", options));
    process = Child.start(builder, Files.createTempFile(scratch, "err", ".txt"));
  }

  public static SemelProcess start(Path scratch, List<String> arguments) {
    return start(scratch, arguments, "");
  }

  public static SemelProcess start(Path scratch, List<String> arguments, String javaOptions) {
    return Wait.unchecked(() -> new SemelProcess(scratch, arguments, javaOptions));
  }

  public int awaitExit() {
    return awaitExit(Duration.ofSeconds(150));
  }

  public int awaitExit(Duration limit) {
    boolean exited = process.exitsWithin(limit);
    assertThat(exited).as("exited within %s; its log:%n%s", limit, err()).isTrue();
    return process.awaitExit();
  }

  /** Waits for the exit, which must be with status 0, and returns stdout. */
  public String succeeds() {
    int status = awaitExit();
    assertThat(status).as(err()).isZero();
    return out();
  }

  /** Waits for the exit, which must be with status 1 and no stack trace, and returns stderr. */
  public String fails() {
    assertThat(awaitExit()).as(out()).isEqualTo(1);
    assertThat(err()).doesNotContain("\tat ");
    return err();
  }

  public String out() {
    return Wait.unchecked(() -> Files.readString(out));
  }

  public String err() {
    return process.log();
  }

  public void awaitLog(String text) {
    awaitText(this::err, text);
  }

  public void awaitOut(String text) {
    awaitText(this::out, text);
  }

  /** Waits while the process lives, so that a failure shows its own cause. */
  private void awaitText(Supplier<String> written, String text) {
    Awaitility.await()
        .atMost(Duration.ofMinutes(5))
        .until(() -> !process.alive() || written.get().contains(text));
    assertThat(written.get()).as(err()).contains(text);
  }

  /** Writes these lines to its standard input, and ends that. */
  public void pipe(String lines) {
    process.tell(lines);
    process.closeInput();
  }

  public void signal(String name) {
    process.signal(name);
  }

  public void terminate() {
    process.terminate();
  }

  public void kill() {
    process.kill();
  }

  @Override
  public void close() {
    kill();
    // A worker has loaded nearly all that any command needs.
    if (err().contains(AT_WORK)) {
      classes.make();
    }
  }
}
