package dev.semel.it.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Running;
import dev.semel.it.PipelineTest;
import dev.semel.window.EventTime;
import dev.semel.window.Windows;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;

/** Queries of aggregates whose ids and values have moved to pages. */
class LargeAggregateQueryTest extends PipelineTest {
  private static final Instant START = Instant.parse("2024-01-01T00:00:00Z");

  @Test
  void aQueryHasAllIdsAndValues() {
    Aggregate<Long, String> summary =
        Aggregate.<Long>distinctCount(String::valueOf)
            .and(
                Aggregate.top(3_000, Comparator.<Long>naturalOrder(), Serdes.Long()),
                (ids, top) -> ids + " " + top.get(0) + " " + top.get(top.size() - 1));
    kafka.createTopic(input, 2);
    var numbers = pipeline.read(numbersIn, EventTime.<Long>of(n -> START.toEpochMilli()));
    numbers.aggregate("running", summary).latestPerKey().map(row -> 0L).write(numbersOut);
    numbers
        .window("hour", Windows.tumbling(Duration.ofHours(1)), summary)
        .map(row -> 0L)
        .write(numbersOut);
    sendNumbers(0, 10_000, 1);
    Running running = start(pipeline);
    awaitPartitions(running, 2);
    eventually(() -> assertThat(kafka.committed(name)).isEqualTo(10_000));

    eventually(
        () ->
            assertThat(running.state("running", String.class, String.class).get("k0"))
                .contains("10000 9999 7000"));
    eventually(
        () ->
            assertThat(running.state("hour", String.class, Object.class).range(null, null, 5))
                .containsExactly(Map.entry("k0", Map.of(START, "10000 9999 7000"))));
  }
}
