package dev.semel.cli;

import dev.semel.Running;
import dev.semel.Semel;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "run",
    description = "Run a bundled example, or a pipeline of a topology jar.",
    sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class RunCommand implements Runnable {
  @ParentCommand Main semel;
  @Mixin PipelineOptions chosen;

  @Option(
      names = "--state-dir",
      paramLabel = "DIR",
      description = "Where to keep local state. Each instance needs its own.")
  @Nullable Path stateDir;

  @Option(
      names = "--workers",
      paramLabel = "N",
      description = "How many workers this process runs. Default: 1.")
  @Nullable Integer workers;

  @Option(
      names = "--to-end",
      description =
          "Process what the inputs hold at the start, close every window, commit, and exit.")
  boolean toEnd;

  @Option(
      names = "--keep-open",
      description = "With --to-end: leave windows open, so that the pipeline can run again.")
  boolean keepOpen;

  @Option(
      names = "--http",
      paramLabel = "[HOST:]PORT",
      description =
          "Serve the dashboard, health, metrics and queries; on loopback unless a host is given.")
  @Nullable String http;

  @Mixin KafkaOptions kafka;

  @Override
  public void run() {
    Thread starter = Thread.currentThread();
    // Apart from the interrupt, which a library that it cuts short may clear.
    AtomicBoolean stopWanted = new AtomicBoolean();
    try (StopSignals signals =
        StopSignals.run(
            () -> {
              stopWanted.set(true);
              starter.interrupt();
            })) {
      Running running;
      try {
        running = Semel.start(chosen.load(semel::note), settings());
      } catch (RuntimeException e) {
        if (!stopWanted.get()) {
          throw e;
        }
        semel.note("Stopped while starting. There was no work to commit.");
        return;
      }
      if (stopWanted.get()) {
        running.close();
      }
      awaitStop(running);
    }
  }

  private Map<String, Object> settings() {
    Map<String, Object> settings = kafka.toMap();
    if (stateDir != null) {
      settings.put("state.dir", stateDir);
    }
    if (workers != null) {
      settings.put("num.workers", workers);
    }
    if (http != null) {
      settings.put("http.listen", http);
    }
    if (toEnd) {
      settings.put("run.to.end", true);
    }
    if (keepOpen) {
      settings.put("run.keep.open", true);
    }
    return settings;
  }

  /** A signal interrupts the wait, and the pipeline then has its time to commit. */
  private static void awaitStop(Running running) {
    while (true) {
      try {
        running.await();
        return;
      } catch (InterruptedException e) {
        running.close();
      }
    }
  }
}
