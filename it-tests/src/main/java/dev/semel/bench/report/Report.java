package dev.semel.bench.report;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.semel.bench.engine.Engine;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Results as a table for people and as JSON for scripts. Every figure is a median of runs. */
public final class Report {
  private static final String ROW =
      "%-16s %-14s %7s %10s %6s %9s %11s %7s %7s %10s %10s %7s %8s %8s  %s%n";
  private static final double MB = 1 << 20;

  private Report() {}

  public static String table(List<Result> results) {
    StringBuilder table = new StringBuilder();
    table.append(
        ROW.formatted(
            "job",
            "engine",
            "threads",
            "records/s",
            "spread",
            "x streams",
            "per CPU s",
            "p50 ms",
            "p99 ms",
            "recovery s",
            "takeover s",
            "RSS MB",
            "heap MB",
            "disk MB",
            "output"));
    for (Result result : results) {
      table.append(
          ROW.formatted(
              result.job(),
              result.engine(),
              result.threads(),
              whole(result.median(Figure.RECORDS_PER_SECOND)),
              cell(100 * result.spread(headline(result)), 0, "%"),
              cell(times(Engine.KAFKA_STREAMS, result, results), 2, ""),
              whole(result.median(Figure.RECORDS_PER_CPU_SECOND)),
              cell(result.median(Figure.LATENCY_P50_MS), 1, ""),
              cell(result.median(Figure.LATENCY_P99_MS), 1, ""),
              cell(result.median(Figure.RECOVERY_SECONDS), 2, ""),
              cell(result.median(Figure.TAKEOVER_SECONDS), 2, ""),
              whole(result.median(Figure.PEAK_RSS_BYTES) / MB),
              whole(result.median(Figure.LIVE_HEAP_AT_END_BYTES) / MB),
              whole(result.median(Figure.PEAK_DISK_BYTES) / MB),
              result.outputMatches() ? "matches" : "WRONG"));
    }
    return table
        + """

        Medians. Spread (range over median) and "x streams" are of p99 where there is one, else of records/s.
        Recovery is from kill -9, and takeover from the group noticing it, to output on every partition.
        For a recovery, records/s is the keys of state over its time.
        RSS is the peak, with all 512 MB of the heap. Heap is what was still live after the last record.
        """;
  }

  /** Describes one run in a few words. */
  public static String summary(Outcome run) {
    double p99 = run.get(Figure.LATENCY_P99_MS);
    double share = run.get(Figure.SHARE_OF_QUOTA);
    double snapshots = run.get(Figure.SNAPSHOT_SHARE_OF_CPU);
    return run.problem()
        .map(problem -> "FAILED. " + problem)
        .orElse(
            "%s records/s over %s, %s per CPU second%s%s"
                    .formatted(
                        whole(run.get(Figure.RECORDS_PER_SECOND)),
                        cell(run.get(Figure.MEASURED_SECONDS), 2, " s"),
                        whole(run.get(Figure.RECORDS_PER_CPU_SECOND)),
                        Double.isNaN(p99) ? "" : ", p99 " + cell(p99, 1, " ms"),
                        Double.isNaN(share) ? "" : ", " + cell(100 * share, 0, "% of the quota"))
                + (Double.isNaN(snapshots)
                    ? ""
                    : ", snapshots " + cell(100 * snapshots, 1, "% of the CPU")));
  }

  public static String json(List<Result> results) {
    ArrayNode rows = new ObjectMapper().createArrayNode();
    for (Result result : results) {
      ObjectNode row = rows.addObject();
      row.put("job", result.job()).put("engine", result.engine().toString());
      // Scripts count on these two, even of an engine that never finished.
      row.put(Figure.RECORDS_PER_SECOND.field(), 0).put(Figure.RECORDS_PER_CPU_SECOND.field(), 0);
      row.put("output_matches", result.outputMatches()).put("threads", result.threads());
      putFigures(row, result::median);
      putIfKnown(row, "spread", result.spread(headline(result)));
      result.problems().forEach(row.putArray("problems")::add);
      ArrayNode runs = row.putArray("runs");
      result.runs().forEach(run -> putFigures(runs.addObject(), run::get));
      ArrayNode trials = row.putArray("losing_trials");
      result
          .losingTrials()
          .forEach(
              (threads, run) -> putFigures(trials.addObject().put("threads", threads), run::get));
    }
    return rows.toPrettyString() + "\n";
  }

  private static void putFigures(ObjectNode node, ToDoubleFunction<Figure> figures) {
    for (Figure figure : Figure.values()) {
      putIfKnown(node, figure.field(), figures.applyAsDouble(figure));
    }
  }

  private static void putIfKnown(ObjectNode node, String field, double value) {
    if (!Double.isFinite(value)) {
      return;
    }
    if (value >= 1_000) {
      node.put(field, Math.round(value));
    } else {
      node.put(field, Math.round(value * 1_000) / 1_000.0);
    }
  }

  private static Figure headline(Result result) {
    return Double.isNaN(result.median(Figure.LATENCY_P99_MS))
        ? Figure.RECORDS_PER_SECOND
        : Figure.LATENCY_P99_MS;
  }

  /**
   * Returns Semel's geometric mean against each peer, for each tier whose five stateful queries all
   * ran.
   */
  public static String means(List<Result> results) {
    StringBuilder lines = new StringBuilder();
    for (String tier : List.of("", "-handmade")) {
      List<String> jobs =
          Stream.of("q3", "q5", "q7", "q8", "q11").map(query -> query + tier).toList();
      for (Engine peer : List.of(Engine.KAFKA_STREAMS, Engine.FLINK)) {
        double[] ratios =
            results.stream()
                .filter(
                    own ->
                        own.engine() == Engine.SEMEL
                            && jobs.contains(own.job())
                            && own.outputMatches())
                .mapToDouble(own -> times(peer, own, results))
                .filter(Double::isFinite)
                .toArray();
        if (ratios.length == jobs.size()) {
          lines.append(
              "Over %s, Semel has %s times the records/s of %s.%n"
                  .formatted(
                      String.join(", ", jobs),
                      cell(
                          Math.exp(Arrays.stream(ratios).map(Math::log).sum() / ratios.length),
                          2,
                          ""),
                      peer));
        }
      }
    }
    return lines.toString();
  }

  private static double times(Engine engine, Result result, List<Result> all) {
    Figure figure = headline(result);
    return all.stream()
        .filter(
            peer ->
                peer.job().equals(result.job()) && peer.engine() == engine && peer.outputMatches())
        .mapToDouble(peer -> result.median(figure) / peer.median(figure))
        .findAny()
        .orElse(Double.NaN);
  }

  private static String whole(double value) {
    return cell(value, 0, "");
  }

  private static String cell(double value, int decimals, String unit) {
    String format = "%,." + decimals + "f";
    return Double.isFinite(value) ? String.format(Locale.ROOT, format, value) + unit : "-";
  }
}
