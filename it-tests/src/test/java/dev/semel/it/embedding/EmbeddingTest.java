package dev.semel.it.embedding;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.harness.Child;
import dev.semel.harness.Jvm;
import dev.semel.it.PipelineTest;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Semel in a {@link Host} whose class path, class loaders or directories are not the usual ones.
 */
class EmbeddingTest extends PipelineTest {
  @BeforeEach
  void sendInput() {
    kafka.createTopic(input, 1);
    sendNumbers(0, 3, 1);
  }

  private static String classPathWithClients(String version) {
    Path jar = Path.of("target/clients/kafka-clients-" + version + ".jar").toAbsolutePath();
    assertThat(jar).exists();
    return Stream.of(Jvm.OWN_CLASS_PATH.split(File.pathSeparator, -1))
        .map(entry -> entry.contains("kafka-clients") ? jar.toString() : entry)
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** Returns how the host's two runs went, once it has ended by itself. */
  private List<String> outcomes(
      String classPath, String contextSees, Map<String, String> environment, String... options) {
    List<String> command = new ArrayList<>(Jvm.command(classPath, Jvm.cheapOptions(256)));
    command.addAll(List.of(options));
    command.addAll(
        List.of(
            Host.class.getName(),
            kafka.servers(),
            name,
            scratch.resolve("state").toString(),
            contextSees));
    var builder = new ProcessBuilder(command).directory(scratch.toFile());
    builder.environment().putAll(environment);
    Child host = Child.start(builder, scratch.resolve("host.log"));
    try {
      boolean ended = host.exitsWithin(Duration.ofSeconds(150));
      assertThat(ended).as(host.log()).isTrue();
      assertThat(host.awaitExit()).as(host.log()).isZero();
    } finally {
      host.kill();
    }
    List<String> outcomes = host.log().lines().filter(line -> line.startsWith("It ")).toList();
    assertThat(outcomes).as(host.log()).hasSize(2);
    return outcomes;
  }

  @Test
  void aClientThatIsTooOldIsRefusedBeforeAnythingStarts() {
    assertThat(outcomes(classPathWithClients("3.9.2"), "all", Map.of()))
        .allSatisfy(line -> assertThat(line).contains("kafka-clients 3.9.2", "4.2.2"));
    assertThat(scratch.resolve("state")).doesNotExist();
    assertThat(kafka.topics()).filteredOn(topic -> topic.startsWith(name)).containsExactly(input);
  }

  @Test
  void itRunsOnTheOldestClientAndWhereTheContextLoaderSeesNoneOfIt() {
    assertThat(outcomes(classPathWithClients("4.2.2"), "nothing", Map.of()))
        .containsOnly("It ran.");
    awaitCounts(1, 3);
  }

  @Test
  void itRunsWhereTheContextLoaderHasOtherCopiesOfItsClasses() {
    assertThat(outcomes(Jvm.OWN_CLASS_PATH, "copies", Map.of())).containsOnly("It ran.");
    awaitCounts(1, 3);
  }

  @Test
  void aMissingDirectoryForRocksDbStopsEachStart() {
    String missing = scratch.resolve("missing").toString();

    assertThat(outcomes(Jvm.OWN_CLASS_PATH, "all", Map.of("ROCKSDB_SHAREDLIB_DIR", missing)))
        .allSatisfy(line -> assertThat(line).contains("native library", missing, "Set ROCKSDB_"));
  }

  @Test
  void soDoesATemporaryDirectoryThatCannotBeWritten() {
    String underAFile = scratch.resolve("host.log/tmp").toString();

    assertThat(outcomes(Jvm.OWN_CLASS_PATH, "all", Map.of(), "-Djava.io.tmpdir=" + underAFile))
        .allSatisfy(
            line -> assertThat(line).contains("native library", underAFile, "Set ROCKSDB_"));
  }
}
