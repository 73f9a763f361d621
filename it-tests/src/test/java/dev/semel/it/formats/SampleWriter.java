package dev.semel.it.formats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Running;
import dev.semel.it.PipelineTest;
import dev.semel.it.formats.EveryFormat.Version;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Writes the sample that {@code -Dsemel.sample} names. By its name, no build runs it unasked. */
class SampleWriter extends SampleFixture {
  private static final String SAMPLE = System.getProperty("semel.sample");

  /**
   * In a sample the source has got to 30, and the stages behind its shuffles to 20. So the shuffles
   * hold records that are still to be read.
   */
  @Test
  void writeASample() throws Exception {
    Path directory = Files.createDirectory(Files.createDirectories(SAMPLES).resolve(SAMPLE));
    kafka.createTopic(EveryFormat.IN.name(), 1, Map.of("retention.ms", "-1"));
    kafka.createTopic(EveryFormat.OUT.name(), 1, Map.of("retention.ms", "-1"));
    runUpTo(Version.FIRST, 0, 10);
    redrive().succeeds();
    ClusterSample early = runUpTo(Version.STORED, 10, 20);
    copy(
        scratch.resolve("state/sample/stores/" + STORED_TASK),
        directory.resolve("state/sample/stores/" + STORED_TASK));
    Files.copy(
        scratch.resolve("state/sample/identity"), directory.resolve("state/sample/identity"));
    ClusterSample late = runUpTo(Version.STORED, 20, 30);

    Predicate<String> upstream =
        topic -> topic.equals(EveryFormat.IN.name()) || topic.endsWith("-shuffle");
    early.records().removeIf(line -> upstream.test(line.topic()));
    early
        .records()
        .addAll(late.records().stream().filter(line -> upstream.test(line.topic())).toList());
    early
        .offsets()
        .replaceAll(
            line ->
                line.topic().equals(EveryFormat.IN.name())
                    ? late.offsets().stream()
                        .filter(later -> later.topic().equals(line.topic()))
                        .findFirst()
                        .orElseThrow()
                    : line);
    Files.writeString(directory.resolve("cluster.json"), early.format());
  }

  private ClusterSample runUpTo(Version version, long from, long toExclusive)
      throws InterruptedException {
    send(SAMPLE, from, toExclusive);
    try (Running running = start(version, false)) {
      PipelineTest.eventually(
          () ->
              assertThat(kafka.values(EveryFormat.OUT.name()))
                  .contains("\"sorted " + (toExclusive - 6) + "\""));
      PipelineTest.sleep(1_000);
      running.commit();
    }
    return ClusterSample.take(kafka, EveryFormat.NAME);
  }
}
