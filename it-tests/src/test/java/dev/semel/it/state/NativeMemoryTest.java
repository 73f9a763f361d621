package dev.semel.it.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.harness.TopologyJar;
import dev.semel.it.PipelineTest;
import dev.semel.it.ProcessTest;
import dev.semel.it.SemelProcess;
import dev.semel.it.state.Hoard.Usage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.GroupState;
import org.assertj.core.api.SoftAssertions;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/**
 * Many stores under one budget. One process stays throughout and is measured; another comes and
 * goes, and each time half of the partitions move. System properties set the sizes.
 */
@Tag("chaos")
@EnabledOnOs(OS.LINUX)
class NativeMemoryTest extends ProcessTest {
  private static final int PARTITIONS = Integer.getInteger("semel.memory.partitions", 48);
  private static final int MOVES = Integer.getInteger("semel.memory.moves", 20);
  private static final long BUDGET_BYTES = Long.getLong("semel.memory.budget.mb", 128) << 20;
  private static final long STATE_BYTES = Long.getLong("semel.memory.state.mb", 2_048) << 20;

  private static final long NATIVE_SHARE_BYTES = BUDGET_BYTES / 4;

  /** What compactions, open databases and the allocator may take beyond the native share. */
  private static final long MARGIN_BYTES = (80L << 20) + NATIVE_SHARE_BYTES / 2;

  /** What they take most of the time. It is more if freed memory is not given back. */
  private static final long USUAL_MARGIN_BYTES = (56L << 20) + NATIVE_SHARE_BYTES / 2;

  /** Six of the database's own, up to three fresh flushes, and the last file of each level. */
  private static final long FILES_PER_STORE_AT_REST = 14;

  /** RocksDB stops writes at 36 flushes that await compaction. */
  private static final long FILES_PER_STORE = FILES_PER_STORE_AT_REST + 36;

  /** Compactions cut the state into files of 4 MiB or more. */
  private static final long FULL_FILES = STATE_BYTES / (4 << 20);

  /** RocksDB opens each store's directory twice. */
  private static final long DIRECTORY_HANDLES = 2L * PARTITIONS;

  /** Sockets, selectors and the standard streams. They are about 30. */
  private static final long OTHER_FILES = 50;

  private static final int ENTRIES_PER_KEY = 8;
  private static final int KEYS_PER_ROUND =
      (int) (STATE_BYTES / (MOVES + 1) / (ENTRIES_PER_KEY * Hoard.STATES * Hoard.ENTRY_BYTES)) + 1;

  @Test
  @Timeout(3_600)
  void nativeMemoryAndOpenFilesLevelOffWhileStateGrowsAndMoves() throws Exception {
    kafka.createTopic("things", PARTITIONS);
    Path jar = TopologyJar.of(scratch, Hoard.class);
    List<Usage> peaks = new ArrayList<>();
    List<Long> margins = new ArrayList<>();
    SemelProcess stayer = hoard(jar, "a");
    SemelProcess visitor = null;
    int seen = 0;
    for (int round = 0; round <= MOVES; round++) {
      if (round % 2 == 1) {
        visitor = hoard(jar, "b");
      } else if (visitor != null) {
        visitor.terminate();
        visitor.awaitExit();
      }
      awaitEvenShares(1 + round % 2);
      feed(round, stayer);
      List<Usage> samples = Usage.in(stayer.err());
      List<Usage> ofRound = samples.subList(seen, samples.size());
      peaks.add(peak(ofRound));
      margins.add(medianMargin(ofRound));
      seen = samples.size();
      System.out.printf(
          "After %d moves: %s, median margin %d%n", round, peaks.get(round), margins.get(round));
    }

    Usage all = peak(peaks);
    // A peak depends on which compactions meet between two trims. A leak raises the median as much.
    long margin = Collections.max(margins);
    long earlierMargin = Collections.max(margins.subList(0, margins.size() * 2 / 3));
    SoftAssertions.assertSoftly(
        softly -> {
          softly
              .assertThat(all.gaugeBytes())
              .as("the gauge")
              .isBetween(NATIVE_SHARE_BYTES / 2, NATIVE_SHARE_BYTES * 3 / 2);
          softly
              .assertThat(all.nativeBytes())
              .as("native memory")
              .isBetween(NATIVE_SHARE_BYTES / 2, NATIVE_SHARE_BYTES + MARGIN_BYTES);
          softly.assertThat(margin).as("memory beyond the gauge").isLessThan(USUAL_MARGIN_BYTES);
          softly
              .assertThat(margin - earlierMargin)
              .as("native memory gained in the last third")
              .isLessThan(MARGIN_BYTES / 6);
          softly
              .assertThat(all.openFiles())
              .as("open files")
              .isBetween((long) PARTITIONS, OTHER_FILES + FILES_PER_STORE * PARTITIONS);
        });
    // The peaks depend on how far compaction lags. What a move leaks is still there at rest.
    patiently(
        () -> {
          long onDisk = filesIn(scratch.resolve("a"));
          assertThat(onDisk).isLessThan(FILES_PER_STORE_AT_REST * PARTITIONS + FULL_FILES);
          assertThat(latest(stayer).openFiles())
              .isLessThan(OTHER_FILES + DIRECTORY_HANDLES + onDisk);
        });
    System.out.println("After all, at rest: " + latest(stayer));
    assertThat(kafka.valuesByKey("sizes"))
        .hasSize(KEYS_PER_ROUND * (MOVES + 1))
        .allSatisfy(
            (key, sizes) ->
                assertThat(sizes).isEqualTo(PipelineTest.numbers(1, ENTRIES_PER_KEY + 1)));
  }

  private SemelProcess hoard(Path jar, String stateDir) {
    return semel(
        List.of(
            "run",
            "hoard",
            "--jar",
            jar.toString(),
            "--state-dir",
            scratch.resolve(stateDir).toString(),
            "--set",
            "state.memory.bytes=" + BUDGET_BYTES,
            "--set",
            "shutdown.timeout.ms=120000"),
        Hoard.JAVA_OPTIONS);
  }

  private void awaitEvenShares(int members) {
    patiently(
        () -> {
          var group = kafka.group("hoard");
          assertThat(group.groupState()).isEqualTo(GroupState.STABLE);
          assertThat(group.members())
              .hasSize(members)
              .allMatch(m -> m.assignment().topicPartitions().size() >= PARTITIONS / members);
        });
  }

  /** Half of a key's entries come in one round and half in the next, so scans read moved state. */
  private void feed(int round, SemelProcess stayer) {
    int half = ENTRIES_PER_KEY / 2;
    int perRound = KEYS_PER_ROUND * ENTRIES_PER_KEY;
    kafka.send(
        IntStream.range(0, perRound)
            .mapToObj(
                i -> {
                  int keys = i / KEYS_PER_ROUND < half ? round : (round + 1) % (MOVES + 1);
                  String key = i % KEYS_PER_ROUND + "/" + keys;
                  return new ProducerRecord<>("things", key, String.valueOf(round * perRound + i));
                })
            .toList());
    patiently(
        () ->
            assertThat(kafka.committed("hoard"))
                .as(() -> stayer.err().replaceAll("usage .*\n", ""))
                .isEqualTo((round + 1L) * perRound));
  }

  private static void patiently(ThrowingRunnable assertion) {
    Awaitility.await()
        .atMost(Duration.ofMinutes(5))
        .pollInterval(Duration.ofMillis(250))
        .ignoreException(IllegalStateException.class)
        .untilAsserted(assertion);
  }

  /** Counts the files that a store holds open: all but those it reads once, when it opens. */
  private static long filesIn(Path stateDir) throws IOException {
    try (Stream<Path> files = Files.walk(stateDir)) {
      return files
          .filter(Files::isRegularFile)
          .filter(
              file ->
                  !file.getFileName().toString().matches("CURRENT|IDENTITY|OPTIONS.*|LOG\\.old.*"))
          .count();
    } catch (UncheckedIOException e) {
      throw new IllegalStateException("A compaction is still deleting files.", e);
    }
  }

  private static Usage latest(SemelProcess process) {
    List<Usage> samples = Usage.in(process.err());
    return samples.get(samples.size() - 1);
  }

  private static Usage peak(List<Usage> samples) {
    return new Usage(
        max(samples, Usage::nativeBytes),
        max(samples, Usage::gaugeBytes),
        max(samples, Usage::openFiles));
  }

  private static long medianMargin(List<Usage> samples) {
    long[] sorted =
        samples.stream().mapToLong(one -> one.nativeBytes() - one.gaugeBytes()).sorted().toArray();
    return sorted[sorted.length / 2];
  }

  private static long max(List<Usage> samples, ToLongFunction<Usage> figure) {
    return samples.stream().mapToLong(figure).max().orElseThrow();
  }
}
