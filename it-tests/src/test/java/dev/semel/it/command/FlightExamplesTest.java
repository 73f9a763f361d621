package dev.semel.it.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.harness.Directories;
import dev.semel.harness.Wait;
import dev.semel.it.PipelineTest;
import dev.semel.it.ProcessTest;
import dev.semel.it.SemelProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The examples with event time, on a year of flights. */
class FlightExamplesTest extends ProcessTest {
  private static final Path DATA = Directories.PROJECT.resolveSibling("shared/data");
  private static final ObjectMapper JSON = new ObjectMapper();

  @BeforeEach
  void loadData() {
    Path flights = DATA.resolve("flights.csv.gz");
    if (!Files.exists(flights)) {
      System.out.println("SKIPPED: the full flights file is not at " + flights);
    }
    assumeTrue(Files.exists(flights), "the full flights file is not at " + flights);
    Stream.of(
            load("flights.csv.gz", "flights", "carrier"),
            load("weather.csv.gz", "weather", "origin"),
            load("airlines.csv", "airlines", "carrier"))
        .toList()
        .forEach(SemelProcess::succeeds);
  }

  private SemelProcess load(String file, String topic, String key) {
    return semel(
        "load", DATA.resolve(file).toString(), "--topic", topic, "--key", key, "--null", "NA");
  }

  @Test
  void airportDaysAddUpToThePublishedTotals() {
    run("airport-days", "a", "--to-end").succeeds();

    Map<String, Long> byOrigin = new TreeMap<>();
    Map<String, Long> byMonth = new TreeMap<>();
    Set<String> days = new HashSet<>();
    for (JsonNode row : rows("airport-days", 1_095)) {
      byOrigin.merge(row.get("origin").asText(), row.get("flights").asLong(), Long::sum);
      byMonth.merge(
          row.get("day").asText().substring(0, 7), row.get("flights").asLong(), Long::sum);
      assertThat(days.add(row.get("origin").asText() + row.get("day").asText())).isTrue();
    }
    assertThat(byOrigin).hasToString("{EWR=120835, JFK=111279, LGA=104662}");
    assertThat(byMonth.values())
        .hasToString(
            "[27004, 24951, 28834, 28330, 28796, 28243, 29425, 29327, 27574, 28889, 27268, 28135]");
  }

  @Test
  @Tag("chaos")
  void bothGiveTheSameRowsOnOneWorkerAndOnFourThatAreKilled() {
    for (var example : Map.of("airport-days", 1_095, "flight-weather", 336_776).entrySet()) {
      String name = example.getKey();
      run(name, "one", "--to-end").succeeds();
      List<String> undisturbed = sortedRows(name, example.getValue());
      if (name.equals("flight-weather")) {
        assertThat(undisturbed.stream().filter(row -> row.contains("\"weather\":null")))
            .hasSize(1_556);
        assertThat(undisturbed).noneMatch(row -> row.contains("\"airline\":null"));
      }
      kafka.topics().stream().filter(topic -> topic.startsWith(name)).forEach(kafka::deleteTopic);
      Wait.get(kafka.admin().deleteConsumerGroups(List.of(name)).all());

      for (long killAt : new long[] {50_000, 150_000}) {
        SemelProcess process = run(name, "four", "--to-end", "--workers", "4");
        PipelineTest.eventually(() -> assertThat(flightsCommitted(name)).isGreaterThan(killAt));
        process.kill();
      }
      run(name, "four", "--to-end", "--workers", "4").succeeds();

      assertThat(sortedRows(name, example.getValue()).equals(undisturbed)).as(name).isTrue();
    }
  }

  private long flightsCommitted(String group) {
    return kafka.offsets(group).entrySet().stream()
        .filter(at -> at.getKey().topic().equals("flights"))
        .mapToLong(at -> at.getValue().offset())
        .sum();
  }

  private List<String> sortedRows(String topic, int count) {
    List<String> rows = new ArrayList<>();
    PipelineTest.eventually(
        () -> {
          rows.clear();
          rows.addAll(kafka.values(topic));
          assertThat(rows.size()).isEqualTo(count);
        });
    Collections.sort(rows);
    return rows;
  }

  private List<JsonNode> rows(String topic, int count) {
    return sortedRows(topic, count).stream()
        .map(row -> Wait.unchecked(() -> JSON.readTree(row)))
        .toList();
  }
}
