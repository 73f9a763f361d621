package dev.semel.it.formats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.SemelException;
import dev.semel.internal.model.Changes;
import dev.semel.internal.plan.PlanAccess;
import dev.semel.internal.store.RocksStores;
import dev.semel.internal.store.Store;
import dev.semel.it.Rescaling;
import dev.semel.it.formats.EveryFormat.Version;
import dev.semel.testing.Simulation;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What a release has stored opens in this one. Each directory of {@code formats} is a sample that a
 * release wrote, and is never changed.
 */
class StoredFormatsTest extends SampleFixture {
  static Stream<String> samples() {
    return Stream.of(SAMPLES.toFile().list()).sorted();
  }

  @ParameterizedTest
  @MethodSource("samples")
  void aPipelineGoesOnFromASampleAsIfItHadNeverStopped(String name) throws Exception {
    ClusterSample sample =
        ClusterSample.parse(Files.readString(SAMPLES.resolve(name + "/cluster.json")));
    copy(SAMPLES.resolve(name + "/state"), scratch.resolve("state"));
    assertStoreHoldsItsChangelog(sample);
    sample.load(kafka, EveryFormat.NAME);
    send(name, 30, 45);

    assertThat(redrive().succeeds()).contains("Not that one", "redriven before");
    try (Running running = start(Version.MENDED, true)) {
      running.await();
    }

    assertOutputIsThatOfAnUnbrokenRun(name);
    assertThat(scratch.resolve("state/sample/identity"))
        .hasSameTextualContentAs(SAMPLES.resolve(name + "/state/sample/identity"));
  }

  /** Its dead letters are redriven only afterwards, and must find their keys' new tasks. */
  @ParameterizedTest
  @MethodSource("samples")
  void soDoesOneThatIsDrainedAndRescaled(String name) throws Exception {
    ClusterSample.parse(Files.readString(SAMPLES.resolve(name + "/cluster.json")))
        .load(kafka, EveryFormat.NAME);
    try (Running running =
        start(Version.MENDED, Map.of("run.to.end", true, "run.keep.open", true))) {
      running.await();
    }
    Pipeline pipeline = EveryFormat.pipeline(Version.MENDED);
    Rescaling command = new Rescaling(kafka.servers(), pipeline, scratch);

    PlanAccess.planOf(pipeline).stages().stream()
        .filter(stage -> stage.sources().isEmpty())
        .forEach(stage -> command.rescale(stage.name(), 3));
    command.rescale("keyed", 2);

    redrive().succeeds();
    send(name, 30, 45);
    try (Running running = start(Version.MENDED, true)) {
      running.await();
    }
    assertOutputIsThatOfAnUnbrokenRun(name);
  }

  private void assertOutputIsThatOfAnUnbrokenRun(String sample) {
    Simulation unbroken =
        Simulation.withoutFaults().partitions(1).start(EveryFormat.pipeline(Version.MENDED));
    EveryFormat.input(sample, 0, 45).forEach(record -> unbroken.send(EveryFormat.IN, record));
    assertThat(kafka.read(EveryFormat.OUT.name()).stream().map(row -> row.key() + row.value()))
        .containsExactlyInAnyOrderElementsOf(
            unbroken
                .advance(EveryFormat.WAIT.multipliedBy(2))
                .endInput()
                .records(EveryFormat.OUT)
                .stream()
                .map(row -> row.key() + '"' + row.value() + '"')
                .toList());
  }

  /** The pipeline itself rebuilds this store, since the changelog that it loads has a new id. */
  private void assertStoreHoldsItsChangelog(ClusterSample sample) {
    String changelog = "sample--keyed-changelog";
    Map<String, String> logged = new HashMap<>();
    sample.records().stream()
        .filter(line -> line.topic().equals(changelog))
        .forEach(line -> logged.compute(line.key(), (key, before) -> line.value()));
    try (RocksStores stores =
        new RocksStores(scratch.resolve("state/sample/stores"), 8 << 20, 1 << 20)) {
      Store store = stores.tryOpen(STORED_TASK);
      Changes entries = store.scan(new byte[] {0, 1}, new byte[] {-1, -1}, 1_000);

      assertThat(sample.topics())
          .contains(
              new ClusterSample.TopicLine(
                  changelog, store.checkpoint().changelogId().toString(), true));
      assertThat(store.checkpoint().nextOffset())
          .isBetween(
              (long) logged.size(),
              2 * sample.records().stream().filter(line -> line.topic().equals(changelog)).count());
      assertThat(Instant.ofEpochMilli(store.checkpoint().caughtUpMillis()))
          .isBetween(Instant.parse("2026-01-01T00:00:00Z"), Instant.parse("2126-01-01T00:00:00Z"));
      assertThat(
              IntStream.range(0, entries.size())
                  .boxed()
                  .collect(
                      Collectors.toMap(
                          i -> new String(entries.key(i), ISO_8859_1),
                          i -> new String(entries.value(i), ISO_8859_1))))
          .isEqualTo(logged);
    }
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
      the state;       (keyed-changelog".*"value":")\\\\u0001;  $1\\\\u007F
      the shuffle;     (-shuffle","key.*"value":")\\\\u0001;    $1\\\\u007F
      group's offsets; semel/1;                                semel/127
      sample-control;  (format\\\\":)1;                         $1127
      state directory; format=1;                               format=127
      """)
  void aNewerFormatStopsThePipelineAndIsNoDeadLetter(String subject, String present, String newer)
      throws Exception {
    ClusterSample sample =
        ClusterSample.parse(
            Files.readString(SAMPLES.resolve("1/cluster.json")).replaceAll(present, newer));
    sample.load(kafka, EveryFormat.NAME);
    Files.writeString(
        Files.createDirectories(scratch.resolve("state/sample")).resolve("identity"),
        Files.readString(SAMPLES.resolve("1/state/sample/identity")).replaceAll(present, newer));

    assertThatThrownBy(
            () -> {
              try (Running running = start(Version.MENDED, true)) {
                running.await();
              }
            })
        .isInstanceOf(SemelException.class)
        .hasMessageContainingAll(
            subject, "written by a newer Semel, in format 127", "Run the newer version");
    assertThat(kafka.values("sample-dead-letters"))
        .hasSameSizeAs(
            sample.records().stream()
                .filter(line -> line.topic().equals("sample-dead-letters"))
                .toList());
  }

  @Test
  void aNewerDeadLetterIsRefused() throws IOException {
    ClusterSample.parse(
            Files.readString(SAMPLES.resolve("1/cluster.json"))
                .replace("\"semel.format\",\"1\"", "\"semel.format\",\"127\""))
        .load(kafka, EveryFormat.NAME);

    assertThat(redrive().fails()).contains("written by a newer Semel, in format 127");
  }
}
