package dev.semel.bench.meter;

import static java.util.Objects.requireNonNullElse;

import dev.semel.bench.BenchException;
import dev.semel.bench.report.Figure;
import java.io.File;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** Looks at the snapshots of a run from outside. */
public final class SnapshotWatch {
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
   * That thread sweeps, hashes and copies. Only RocksDB's flush of what the sweep wrote runs on
   * another.
   */
  static void reportCpu(Run run) throws BenchException {
    double own = run.cpuOfThreads("-snapshots").toMillis() / 1e3;
    run.report(
        Map.of(
            Figure.SNAPSHOT_CPU_SECONDS,
            own,
            Figure.SNAPSHOT_SHARE_OF_CPU,
            own / (run.engineCpu().toMillis() / 1e3)));
  }
}
