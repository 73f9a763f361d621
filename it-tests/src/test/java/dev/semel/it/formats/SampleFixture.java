package dev.semel.it.formats;

import dev.semel.Running;
import dev.semel.Semel;
import dev.semel.harness.Directories;
import dev.semel.internal.model.TaskId;
import dev.semel.it.Patience;
import dev.semel.it.SemelProcess;
import dev.semel.it.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@link EveryFormat} on a broker of its own, since its names are fixed. */
@Timeout(180)
@Tag("integration")
abstract class SampleFixture {
  static final Path SAMPLES = Directories.PROJECT.resolve("it-tests/src/test/resources/formats");
  static final TaskId STORED_TASK = new TaskId("keyed", 0);

  @TempDir Path scratch;
  TestKafka kafka;

  @BeforeEach
  void startBroker() {
    kafka = new TestKafka(scratch.resolve("kafka"));
  }

  @AfterEach
  void stopBroker() {
    kafka.close();
  }

  Running start(EveryFormat.Version version, boolean toEnd) {
    return start(version, Map.of("run.to.end", toEnd));
  }

  Running start(EveryFormat.Version version, Map<String, ?> more) {
    Map<String, Object> settings = new HashMap<>(Patience.SETTINGS);
    settings.put("bootstrap.servers", kafka.servers());
    settings.put("state.dir", scratch.resolve("state"));
    settings.putAll(more);
    return Semel.start(EveryFormat.pipeline(version), settings);
  }

  SemelProcess redrive() {
    return SemelProcess.start(
        scratch,
        Patience.addedTo(
            List.of(
                "redrive", EveryFormat.NAME, "--execute", "--bootstrap-server", kafka.servers())));
  }

  void send(String sample, long from, long toExclusive) {
    kafka.send(
        EveryFormat.input(sample, from, toExclusive).stream()
            .map(
                record ->
                    new ProducerRecord<>(
                        record.topic(),
                        0,
                        record.timestamp(),
                        record.key(),
                        record.value().toString()))
            .toList());
  }

  /** Leaves out the files that RocksDB does not need, which name the machine's paths. */
  static void copy(Path from, Path to) throws IOException {
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file :
          files
              .filter(Files::isRegularFile)
              .filter(file -> !file.getFileName().toString().matches("LOG.*|LOCK|OPTIONS.*"))
              .toList()) {
        Path target = to.resolve(from.relativize(file));
        Files.createDirectories(target.getParent());
        Files.copy(file, target);
      }
    }
  }
}
