package dev.semel.bench.report;

import dev.semel.bench.engine.Engine;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * All runs of one engine on one job.
 *
 * @param threads the stream threads of Kafka Streams, the workers of Semel, or the loop's one
 * @param runs those that the figures come from
 * @param losingTrials runs with other numbers of threads, by that number
 */
public record Result(
    String job,
    Engine engine,
    int threads,
    List<Outcome> runs,
    Map<Integer, Outcome> losingTrials) {

  public Result plus(Outcome run) {
    List<Outcome> all = Stream.concat(runs.stream(), Stream.of(run)).toList();
    return new Result(job, engine, threads, all, losingTrials);
  }

  /** Returns what went wrong in any run, trials included. */
  List<String> problems() {
    return Stream.concat(runs.stream(), losingTrials.values().stream())
        .flatMap(outcome -> outcome.problem().stream())
        .toList();
  }

  public boolean outputMatches() {
    return problems().isEmpty();
  }

  /** Returns the median over the runs that gave the figure, or NaN if none did. */
  double median(Figure figure) {
    double[] sorted = sorted(figure);
    int n = sorted.length;
    return n == 0 ? Double.NaN : (sorted[(n - 1) / 2] + sorted[n / 2]) / 2;
  }

  /** Returns the range of the figure as a share of its median, or NaN. */
  double spread(Figure figure) {
    double[] sorted = sorted(figure);
    int n = sorted.length;
    return n == 0 ? Double.NaN : (sorted[n - 1] - sorted[0]) / median(figure);
  }

  private double[] sorted(Figure figure) {
    return runs.stream()
        .mapToDouble(run -> run.get(figure))
        .filter(Double::isFinite)
        .sorted()
        .toArray();
  }
}
