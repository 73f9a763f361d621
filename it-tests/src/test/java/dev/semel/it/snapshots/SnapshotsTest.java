package dev.semel.it.snapshots;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.harness.Wait;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.snapshot.ObjectStore;
import dev.semel.internal.snapshot.ObjectStoreProvider;
import dev.semel.it.PipelineTest;
import dev.semel.it.TestKafka;
import dev.semel.it.Web;
import dev.semel.state.State;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * What holds wherever the snapshots are kept. Each start is on an empty disk, and each key's count
 * shows its state.
 */
abstract class SnapshotsTest extends PipelineTest {
  static final int KEYS = 30;

  ObjectStore objects;
  private int rounds;
  private int disks;

  /** Returns the settings that say where they are kept. */
  abstract Map<String, Object> place();

  @BeforeEach
  void openStore() {
    Map<String, Object> settings = new HashMap<>(place());
    settings.put("bootstrap.servers", kafka.servers());
    objects = ObjectStoreProvider.openAny(Settings.of(settings).snapshots());
  }

  @AfterEach
  void closeStore() {
    if (objects != null) {
      objects.close();
    }
  }

  Running startOnEmptyDisk(Pipeline job, Object... more) {
    List<Object> settings =
        new ArrayList<>(
            List.of(
                "state.dir",
                scratch.resolve("disk" + ++disks),
                "state.snapshots.interval.ms",
                200));
    place().forEach((setting, value) -> settings.addAll(List.of(setting, value)));
    settings.addAll(List.of(more));
    return start(job, settings.toArray());
  }

  void countOnce() {
    sendNumbers(0, KEYS, KEYS);
    awaitCounts(KEYS, ++rounds);
  }

  /** Returns the objects of a kind, in the order of their names. */
  List<String> all(String kind) {
    return Wait.unchecked(() -> objects.list(name + "/")).stream()
        .map(ObjectStore.Listed::name)
        .filter(one -> one.contains("/" + kind + "/") && !one.endsWith(".draft"))
        .sorted()
        .toList();
  }

  private String newest() {
    List<String> manifests = all("manifests");
    return manifests.get(manifests.size() - 1);
  }

  private byte[] read(String object) throws IOException {
    try (InputStream in = objects.read(object)) {
      return in.readAllBytes();
    }
  }

  private void write(String object, byte[] bytes) throws IOException {
    objects.put(object, Files.write(scratch.resolve("object"), bytes));
  }

  private long offsetOf(String manifest) {
    return Long.parseLong(manifest.replaceFirst(".*/manifests/(\\d+)-.*", "$1"));
  }

  /** Waits for a snapshot that has all of a partition's changes. */
  void awaitSnapshot(int partition) {
    eventually(
        () -> {
          long end =
              kafka.read(changelog).stream()
                  .filter(record -> record.partition() == partition)
                  .mapToLong(record -> record.offset() + 1)
                  .max()
                  .orElseThrow();
          assertThat(all("manifests"))
              .anyMatch(
                  manifest ->
                      manifest.contains("/" + partition + "/manifests/")
                          && offsetOf(manifest) >= end);
        });
  }

  /**
   * Leaves two snapshots of the one task, a round apart, and a further round in the changelog
   * alone.
   */
  private void takeTwo() {
    kafka.createTopic(input, 1);
    try (Running running = startOnEmptyDisk(counting())) {
      for (int round = 0; round < 3; round++) {
        countOnce();
        awaitSnapshot(0);
      }
      eventually(() -> assertThat(all("manifests")).hasSize(2));
    }
    try (Running running = start(counting(), "state.dir", scratch.resolve("disk" + disks))) {
      countOnce();
    }
  }

  /** Returns the lines about this pipeline's tasks that a restart on an empty disk logs. */
  String restore(Object... more) {
    int before = logged().length();
    List<Object> settings = new ArrayList<>(List.of("state.snapshots.interval.ms", 3_600_000));
    settings.addAll(List.of(more));
    try (Running running = startOnEmptyDisk(counting(), settings.toArray())) {
      countOnce();
    }
    return logged()
        .substring(before)
        .lines()
        .filter(line -> line.contains(input + "-"))
        .collect(Collectors.joining("\n"));
  }

  private String restoredUpTo(String manifest) {
    return "Restored the task %s-0 up to offset %d from a snapshot"
        .formatted(input, offsetOf(manifest));
  }

  /** Returns a table file that the newest snapshot has, and no other. */
  private String ownTable() throws IOException {
    String others =
        all("manifests").size() > 1 ? TestKafka.text(read(all("manifests").get(0))) : "";
    for (JsonNode file : Web.parse(TestKafka.text(read(newest()))).path("files")) {
      if (file.path("name").asText().endsWith(".sst")
          && !others.contains(file.path("sha256").asText())) {
        return newest().replaceFirst("manifests/.*", "files/" + file.path("sha256").asText());
      }
    }
    throw new AssertionError("The newest snapshot has no table of its own.");
  }

  @Test
  void anEmptyDiskGetsTheSnapshotAndTheRestOfTheChangelog() {
    takeTwo();
    String newest = newest();

    String log = restore();

    assertThat(log).contains(restoredUpTo(newest)).doesNotContain("is not used");
    long tail =
        kafka.read(changelog).stream().filter(record -> record.offset() >= offsetOf(newest)).count()
            - KEYS;
    assertThat(log).contains("from " + tail + " changelog records");
  }

  @Test
  void aFlippedBitLeadsToTheOlderSnapshot() throws IOException {
    takeTwo();
    String older = all("manifests").get(0);
    String table = ownTable();
    byte[] bytes = read(table);
    bytes[bytes.length / 2] ^= 1;
    write(table, bytes);

    assertThat(restore()).contains("is torn or corrupt", restoredUpTo(older));
    assertThat(all("files")).as("what later snapshots may build on").doesNotContain(table);
  }

  @Test
  void aTornManifestAndAMissingFileLeadToTheChangelog() throws IOException {
    takeTwo();
    objects.delete(ownTable());
    String older = all("manifests").get(0);
    write(older, Arrays.copyOf(read(older), 100));

    assertThat(restore())
        .contains(
            "cannot be downloaded",
            "its manifest is torn or corrupt",
            "has no snapshot that can be trusted")
        .doesNotContain("from a snapshot");
  }

  @Test
  void anotherPartitionsSnapshotIsForeign() throws IOException {
    kafka.createTopic(input, 2);
    try (Running running = startOnEmptyDisk(counting())) {
      countOnce();
      awaitSnapshot(0);
      awaitSnapshot(1);
    }
    for (String object :
        Stream.concat(all("files").stream(), all("manifests").stream()).sorted().toList()) {
      if (object.matches(".*/0/\\w+/[^/]+")) {
        objects.delete(object);
      }
    }
    for (String object : Stream.concat(all("files").stream(), all("manifests").stream()).toList()) {
      write(object.replaceFirst("/1/(\\w+/[^/]+)$", "/0/$1"), read(object));
    }

    assertThat(restore())
        .contains(
            "of the task %s-0 is not used: it is foreign".formatted(input),
            "Restored the task %s-1 up to".formatted(input));
  }

  @Test
  void aResetLeavesTheEarlierSnapshotsUnused() {
    takeTwo();
    command("replay", "--to", "latest", "--reset-state", "--execute").succeeds();
    try (Running running = start(counting())) {
      kafka.send(input, "k0", "0");
      eventually(() -> assertThat(kafka.valuesByKey(output).get("k0")).endsWith("4", "1"));
      // Their offsets must not give them away.
      IntStream.rangeClosed(0, (int) offsetOf(newest()))
          .forEach(n -> kafka.send(input, "new" + n, "0"));
      eventually(
          () -> assertThat(kafka.read(changelog)).hasSizeGreaterThan((int) offsetOf(newest())));
    }

    startOnEmptyDisk(counting());
    kafka.send(input, "k0", "0");

    eventually(() -> assertThat(kafka.valuesByKey(output).get("k0")).endsWith("4", "1", "2"));
    assertThat(logged()).contains("The task %s-0 has no snapshot, and".formatted(input));
  }

  @Test
  void aKeyThatWasDeletedAfterASnapshotThatHasExpiredStaysDeleted() {
    kafka.createTopic(input, 1);
    kafka.createTopic(
        changelog,
        1,
        Map.of(
            "cleanup.policy",
            "compact",
            "delete.retention.ms",
            "3000",
            "segment.ms",
            "100",
            "min.cleanable.dirty.ratio",
            "0"));
    pipeline
        .read(numbersIn)
        .mapWithState(
            State.json("kept", Long.class, 0L),
            (n, kept) -> {
              long before = kept.get();
              if (n == 0) {
                kept.clear();
              } else {
                kept.set(n);
              }
              return before;
            })
        .write(numbersOut);
    try (Running running = startOnEmptyDisk(pipeline)) {
      kafka.send(input, "doomed", "5");
      awaitOutput(List.of("0"));
      awaitSnapshot(0);
    }
    try (Running running = start(pipeline)) {
      kafka.send(input, "doomed", "0");
      var changes = new AtomicInteger();
      eventually(
          () -> {
            // The cleaner visits only a log that has grown.
            kafka.send(input, "other", String.valueOf(changes.incrementAndGet()));
            assertThat(kafka.read(changelog))
                .isNotEmpty()
                .noneMatch(record -> record.key().contains("doomed"));
          });
    }

    startOnEmptyDisk(pipeline);
    kafka.send(input, "doomed", "7");

    eventually(
        () -> assertThat(kafka.valuesByKey(output).get("doomed")).containsExactly("0", "5", "0"));
    assertThat(logged()).contains("of the task %s-0 is not used: it has expired".formatted(input));
  }

  @Test
  void aStandbyBeginsWithASnapshot() {
    kafka.createTopic(input, 1);
    Running owner = startOnEmptyDisk(counting(), "num.standby.replicas", 1);
    countOnce();
    awaitSnapshot(0);

    startOnEmptyDisk(counting(), "num.standby.replicas", 1);
    eventually(
        () ->
            assertThat(logged())
                .contains(
                    "Restored the task %s-0 up to".formatted(input),
                    "The standby of the task %s-0 is warm".formatted(input)));
    countOnce();
    owner.close();

    countOnce();
  }

  @Test
  void aStoreThatIsFarBehindIsReplaced() {
    kafka.createTopic(input, 1);
    try (Running running = start(counting(), "state.dir", scratch.resolve("early"))) {
      countOnce();
    }
    try (Running running = startOnEmptyDisk(counting())) {
      for (int round = 0; round < 3; round++) {
        countOnce();
      }
      awaitSnapshot(0);
    }
    String newest = newest();

    assertThat(restore("state.dir", scratch.resolve("early"))).contains(restoredUpTo(newest));
  }

  /** The manifest is dated back, as if the changelog's records had been written after it. */
  @Test
  void oneThatTheChangelogsTimestampsContradictIsNotUsed() throws Exception {
    takeTwo();
    String older = all("manifests").get(0);
    String newest = newest();
    byte[] dated =
        TestKafka.text(read(newest))
            .replaceFirst("(recordsBeforeMillis\":)\\d+", "$11000")
            .getBytes(UTF_8);
    String hash = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(dated));
    objects.delete(newest);
    write(newest.replaceFirst("\\w+\\.json$", hash + ".json"), dated);

    assertThat(restore()).contains("the changelog has gone back since", restoredUpTo(older));
  }
}
