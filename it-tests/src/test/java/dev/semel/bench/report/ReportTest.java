package dev.semel.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.bench.engine.Engine;
import dev.semel.bench.meter.LatencyMeter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ReportTest {
  private static final Outcome FAILED = new Outcome(Map.of(), Optional.of("It broke."));

  @Test
  void givesTheMedianOfTheRunsAndLeavesOutALosingTrial() throws JsonProcessingException {
    JsonNode row = row(List.of(at(9_000), at(1_000), at(2_000)), Map.of(1, at(10)));

    assertThat(row.get("job").asText()).isEqualTo("copy");
    assertThat(row.get("engine").asText()).isEqualTo("kafka-streams");
    assertThat(row.get("records_per_second").asLong()).isEqualTo(2_000);
    assertThat(row.get("records_per_cpu_second").asLong()).isEqualTo(1_000);
    assertThat(row.get("spread").asDouble()).isEqualTo(4);
    assertThat(row.get("output_matches").asBoolean()).isTrue();
  }

  @Test
  void oneBadRunOrTrialSpoilsTheResult() throws JsonProcessingException {
    assertThat(row(List.of(at(1), FAILED, at(1)), Map.of()).get("output_matches").asBoolean())
        .isFalse();
    assertThat(row(List.of(at(1)), Map.of(1, FAILED)).get("output_matches").asBoolean()).isFalse();
  }

  @Test
  void anEngineThatNeverFinishedStillHasARow() throws JsonProcessingException {
    assertThat(row(List.of(FAILED), Map.of()).get("records_per_second").asText()).isEqualTo("0");
    assertThat(
            Report.table(List.of(new Result("copy", Engine.SEMEL, 1, List.of(FAILED), Map.of()))))
        .contains("WRONG");
  }

  @Test
  void percentilesGoByNearestRank() {
    long[] nanos = LongStream.range(0, 200).map(n -> (200 - n) * 1_000_000).toArray();

    assertThat(LatencyMeter.percentiles(nanos))
        .containsEntry(Figure.LATENCY_P50_MS, 100.0)
        .containsEntry(Figure.LATENCY_P99_MS, 198.0)
        .containsEntry(Figure.LATENCY_MAX_MS, 200.0);
  }

  @Test
  void aMeanIsGeometricAndNeedsEveryQueryRight() {
    List<Result> results = new ArrayList<>();
    for (String query : List.of("q3", "q5", "q7", "q8", "q11")) {
      results.add(
          new Result(
              query, Engine.SEMEL, 1, List.of(at(query.equals("q5") ? 3_200 : 100)), Map.of()));
      results.add(new Result(query, Engine.FLINK, 1, List.of(at(100)), Map.of()));
      results.add(
          new Result(
              query,
              Engine.KAFKA_STREAMS,
              1,
              List.of(at(100), query.equals("q7") ? FAILED : at(100)),
              Map.of()));
    }

    assertThat(Report.means(results).lines())
        .containsExactly("Over q3, q5, q7, q8, q11, Semel has 2.00 times the records/s of flink.");
  }

  @Test
  void theChartHasAPointForEachPercentileUnlessARunFailed() {
    Outcome run =
        new Outcome(
            Map.of(
                Figure.OFFERED_PER_SECOND,
                5_000.0,
                Figure.LATENCY_P50_MS,
                1.0,
                Figure.LATENCY_P99_MS,
                10.0,
                Figure.LATENCY_P999_MS,
                100.0),
            Optional.empty());

    var right = new Result("latency-5k", Engine.SEMEL, 1, List.of(run), Map.of());
    var wrong = new Result("latency-5k", Engine.FLINK, 1, List.of(run, FAILED), Map.of());

    String svg = LatencyChart.of(List.of(right)).orElseThrow();

    assertThat(LatencyChart.of(List.of(right, wrong))).isEmpty();
    assertThat(
            Pattern.compile("<circle .* cy='(.*?)'")
                .matcher(svg)
                .results()
                .map(match -> match.group(1)))
        .containsExactly("320.0", "190.0", "60.0");
  }

  private static Outcome at(double rate) {
    return new Outcome(
        Map.of(Figure.RECORDS_PER_SECOND, rate, Figure.RECORDS_PER_CPU_SECOND, rate / 2),
        Optional.empty());
  }

  private static JsonNode row(List<Outcome> runs, Map<Integer, Outcome> losingTrials)
      throws JsonProcessingException {
    Result result = new Result("copy", Engine.KAFKA_STREAMS, 2, runs, losingTrials);
    return new ObjectMapper().readTree(Report.json(List.of(result))).get(0);
  }
}
