package dev.semel.chaos.rig;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.harness.Child;
import dev.semel.harness.Wait;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A place where {@code semel run} runs: a name, a disk and settings, with one process at a time.
 * Test thread only.
 */
public final class Worker {
  private final Rig rig;
  private final String name;
  private final Path logFile;
  private final Disk disk;
  private final Map<String, Object> settings = new HashMap<>();
  private List<String> launcher = List.of();
  private Child process;
  private boolean meantToRun;

  Worker(Rig rig, String name, Path directory) {
    this.rig = rig;
    this.name = name;
    this.logFile = directory.resolve(name + ".log");
    this.disk = new Disk(directory.resolve(name), rig.name());
    settings.put("client.id", name);
    settings.put("group.instance.id", name);
    settings.put("state.dir", disk.root());
  }

  public String name() {
    return name;
  }

  public Disk disk() {
    return disk;
  }

  /** Holds only for a worker that goes by its name. */
  public String transactionalId() {
    return rig.name() + ":" + name;
  }

  public Worker set(String setting, Object value) {
    settings.put(setting, value);
    return this;
  }

  /** Lets the state directory decide who the worker is, as it does by default. */
  public Worker withIdentityFromDisk() {
    settings.remove("group.instance.id");
    return this;
  }

  /** Mounts a volume of this size as its state directory. */
  public Volume mountVolume(int megabytes) {
    Volume volume = rig.own(new Volume(disk.root(), megabytes));
    launcher = volume.launcher();
    return volume;
  }

  public Worker start() {
    assertThat(alive()).as(name + " is running already").isFalse();
    List<String> command = new ArrayList<>(launcher);
    command.addAll(rig.command(settings));
    rig.note("start " + name);
    process = Child.start(command, logFile);
    meantToRun = true;
    return this;
  }

  public void kill() {
    assertNotDead();
    rig.note("kill -9 " + name);
    destroy();
  }

  void destroy() {
    meantToRun = false;
    if (process != null) {
      process.kill();
    }
  }

  public void freeze() {
    signal("STOP");
  }

  public void thaw() {
    signal("CONT");
  }

  /** Sends SIGTERM, and returns the exit status. */
  public int terminate() {
    askToStop();
    return awaitExit();
  }

  public void askToStop() {
    signal("TERM");
  }

  /** Sends SIGTERM, which must end in a commit and a clean exit. */
  public void stop() {
    askToStop();
    awaitCleanExit();
  }

  public void awaitCleanExit() {
    assertThat(awaitExit()).as(log()).isZero();
    assertThat(log()).contains("Its last work is committed.");
  }

  private void signal(String signal) {
    assertNotDead();
    process.signal(signal);
    rig.note("SIG" + signal + " " + name);
  }

  public int awaitExit() {
    meantToRun = false;
    return process.awaitExit();
  }

  /** Waits until it gives up by itself, and returns what it has logged. */
  public String awaitFailure() {
    assertThat(awaitExit()).as(log()).isEqualTo(1);
    return log();
  }

  public boolean alive() {
    return process != null && process.alive();
  }

  void assertNotDead() {
    if (meantToRun && !alive()) {
      List<String> lines = log().lines().toList();
      throw new AssertionError(
          "The worker %s has stopped by itself:%n%s"
              .formatted(
                  name,
                  String.join("\n", lines.subList(Math.max(0, lines.size() - 8), lines.size()))));
    }
  }

  public void interruptCommitThread() {
    ask(Probe.INTERRUPT, Probe.INTERRUPTED);
  }

  /** Waits until it processes another record, whether or not it can commit. */
  public void awaitProcessing() {
    ask(Probe.AWAIT_RECORD, Probe.MORE);
  }

  private void ask(String command, String answer) {
    long before = timesLogged(answer);
    process.tell(command);
    awaitLog(answer, before + 1);
  }

  /** Returns the log of the latest process. */
  public String log() {
    return process.log();
  }

  public long timesLogged(String text) {
    return log().lines().filter(line -> line.contains(text)).count();
  }

  public void awaitLog(String text) {
    awaitLog(text, 1);
  }

  public void awaitLog(String text, long times) {
    Wait.until(
        name + " to log '" + text + "'",
        () -> {
          assertNotDead();
          return timesLogged(text) >= times;
        });
  }
}
