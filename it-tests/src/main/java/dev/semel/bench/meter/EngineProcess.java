package dev.semel.bench.meter;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.bench.engine.Engine;
import dev.semel.bench.engine.EngineMain;
import dev.semel.bench.engine.HeapUse;
import dev.semel.bench.engine.Launch;
import dev.semel.bench.engine.Tuning;
import dev.semel.harness.Directories;
import dev.semel.harness.Jvm;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One start of one instance of an engine. */
record EngineProcess(Launch launch, MeasuredJvm jvm) {
  private static final ObjectMapper JSON = new ObjectMapper();

  static EngineProcess start(Launch launch, List<String> extraJvmOptions, Path log)
      throws IOException {
    Files.createDirectories(launch.directory());
    List<String> options = new ArrayList<>(Tuning.JVM);
    // RocksDB unpacks its library there, and a killed process leaves it behind.
    options.add("-Djava.io.tmpdir=" + launch.directory());
    options.addAll(extraJvmOptions);
    boolean flink = launch.engine() == Engine.FLINK;
    return new EngineProcess(
        launch,
        new MeasuredJvm(
            flink ? flinkClassPath() : classPathWith(launch.core()),
            flink ? "dev.semel.bench.engine.FlinkMain" : EngineMain.class.getName(),
            options,
            List.of(JSON.writeValueAsString(launch)),
            log));
  }

  private static String classPathWith(@Nullable Path core) {
    if (core == null) {
      return Jvm.OWN_CLASS_PATH;
    }
    return Stream.concat(
            Stream.of(core.toAbsolutePath().toString()),
            Stream.of(Jvm.OWN_CLASS_PATH.split(File.pathSeparator, -1))
                .filter(entry -> !entry.endsWith("semel-core.jar")))
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** Flink's RocksDB has the same classes as Semel's, so it gets a class path of its own. */
  private static String flinkClassPath() {
    Path target = Directories.PROJECT.resolve("it-tests/flink/target");
    return target.resolve("semel-flink-peer.jar")
        + File.pathSeparator
        + target.resolve("lib")
        + File.separator
        + "*";
  }

  /** Only once it has stopped cleanly. */
  HeapUse heapUse() throws IOException {
    return JSON.readValue(launch.heapFile().toFile(), HeapUse.class);
  }
}
