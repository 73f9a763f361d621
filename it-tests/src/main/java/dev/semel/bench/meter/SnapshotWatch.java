package dev.semel.bench.meter;

import static java.util.Objects.requireNonNullElse;

import dev.semel.bench.BenchException;
import dev.semel.bench.report.Figure;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;

/** Looks at the snapshots of a run from outside. */
public final class SnapshotWatch {
  /** A fifth of the default, so that a run sees several. */
  public static final Duration INTERVAL = Duration.ofMinutes(2);

  private static final String THREAD = "-snapshots";

  private SnapshotWatch() {}

  /** Returns where a run with this directory keeps them. */
  public static Path directoryIn(Path run) {
    return run.resolve("snapshots");
  }

  /** Returns the sum, over all tasks, of the changelog offset that the newest snapshot reaches. */
  static long offsetsCovered(Run run) {
    return offsetsBelow(directoryIn(run.launch().directory()).toFile());
  }

  private static long offsetsBelow(File directory) {
    Stream<File> entries = Stream.of(requireNonNullElse(directory.listFiles(), new File[0]));
    return switch (directory.getName()) {
      case "files" -> 0;
      case "manifests" ->
          entries
              .map(File::getName)
              .filter(name -> name.endsWith(".json"))
              .mapToLong(name -> Long.parseLong(name.split("-", 2)[0]))
              .max()
              .orElse(0);
      default -> entries.mapToLong(SnapshotWatch::offsetsBelow).sum();
    };
  }

  /**
   * Reports their share of the CPU over the next interval, in which each task takes one. That
   * thread sweeps, hashes and copies. Only RocksDB's flush of what the sweep wrote runs on another.
   */
  static void measureCpu(Run run) throws BenchException, InterruptedException {
    Duration ownBefore = run.cpuOfThreads(THREAD);
    Duration allBefore = run.engineCpu();
    Thread.sleep(INTERVAL.toMillis());
    double all = run.engineCpu().minus(allBefore).toMillis() / 1e3;
    double own = run.cpuOfThreads(THREAD).minus(ownBefore).toMillis() / 1e3;
    run.report(Map.of(Figure.SNAPSHOT_CPU_SECONDS, own, Figure.SNAPSHOT_SHARE_OF_CPU, own / all));
  }

  /** Throws unless so many tasks have come from snapshots. */
  static void checkUsed(Run run, int tasks) throws BenchException, IOException {
    long used =
        Files.readAllLines(run.log()).stream()
            .filter(line -> line.contains(" from a snapshot of "))
            .count();
    if (used != tasks) {
      throw new BenchException(
          "%d of %d tasks came from snapshots. See %s.".formatted(used, tasks, run.log()));
    }
  }
}
