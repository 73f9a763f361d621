package dev.semel.it.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.it.PipelineTest;
import dev.semel.window.EventTime;
import dev.semel.window.Windowed;
import dev.semel.window.Windows;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.utils.Bytes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Tag("chaos")
class WindowDiskTest extends PipelineTest {
  private static final int KEYS = 1_000;
  private static final int MINUTES_PER_RUN = 180;

  /**
   * A clean stop writes all state to disk, so each run leaves entries there for the next to delete.
   */
  @Test
  @Timeout(600)
  void aDayOfMinuteWindowsTakesNoMoreDiskThanItsFirstHours() throws Exception {
    kafka.createTopic(input, 2);
    pipeline
        .read(
            numbersIn,
            EventTime.<Long>of(minute -> minute * 60_000).disorder(Duration.ofMinutes(10)))
        .window("count", Windows.tumbling(Duration.ofMinutes(1)), Aggregate.count())
        .map(Windowed::value)
        .write(numbersOut);

    List<Long> diskBytes = new ArrayList<>();
    for (int from = 0; from < 24 * 60; from += MINUTES_PER_RUN) {
      kafka.send(
          IntStream.range(from * KEYS, (from + MINUTES_PER_RUN) * KEYS)
              .mapToObj(n -> new ProducerRecord<>(input, "k" + n % KEYS, String.valueOf(n / KEYS)))
              .toList());
      runToEnd(pipeline, "run.keep.open", true, "state.memory.bytes", 8 << 20);
      try (Stream<Path> files = Files.walk(scratch)) {
        diskBytes.add(files.mapToLong(file -> file.toFile().length()).sum());
      }
    }

    System.out.println("Bytes on disk after each three hours: " + diskBytes);
    int open = 11 * KEYS;
    assertThat(kafka.values(output)).hasSize(24 * 60 * KEYS - open).containsOnly("1");
    assertThat(Collections.max(diskBytes.subList(4, 8)))
        .isLessThan(Collections.max(diskBytes.subList(0, 4)) * 3 / 2);
    Set<Bytes> live = new HashSet<>();
    kafka.readBytes(
        changelog,
        record -> {
          if (record.value() == null) {
            live.remove(Bytes.wrap(record.key()));
          } else {
            live.add(Bytes.wrap(record.key()));
          }
        });
    assertThat(live.size())
        .as("the open windows, and the pages of their agenda")
        .isBetween(open, open + open / 10);
  }
}
