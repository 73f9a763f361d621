package dev.semel.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** One start of one instance of an engine. */
record EngineProcess(Launch launch, Jvm jvm) {
  private static final ObjectMapper JSON = new ObjectMapper();

  static EngineProcess start(Launch launch, List<String> extraJvmOptions, Path log)
      throws IOException {
    Files.createDirectories(launch.directory());
    List<String> options = new ArrayList<>(Tuning.JVM);
    // RocksDB unpacks its library there, and a killed process leaves it behind.
    options.add("-Djava.io.tmpdir=" + launch.directory());
    options.addAll(extraJvmOptions);
    return new EngineProcess(
        launch, new Jvm(EngineMain.class, options, List.of(JSON.writeValueAsString(launch)), log));
  }

  /** Only once it has stopped cleanly. */
  HeapUse heapUse() throws IOException {
    return JSON.readValue(launch.heapFile().toFile(), HeapUse.class);
  }
}
