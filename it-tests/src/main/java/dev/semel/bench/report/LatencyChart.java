package dev.semel.bench.report;

import dev.semel.bench.engine.Engine;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Draws latency against offered load as SVG: a panel for each percentile, a line for each engine,
 * and both axes logarithmic.
 */
public final class LatencyChart {
  private static final int PANEL_WIDTH = 250;
  private static final int PANEL_STEP = 300;
  private static final int LEFT = 70;
  private static final int TOP = 60;
  private static final int HEIGHT = 260;
  private static final int MARGIN = 20;

  private record Panel(String title, Figure figure) {}

  /** The dashes tell the lines apart without colour. */
  private record Style(Engine engine, String name, String colour, String dashes) {}

  private static final List<Panel> PANELS =
      List.of(
          new Panel("p50", Figure.LATENCY_P50_MS),
          new Panel("p99", Figure.LATENCY_P99_MS),
          new Panel("p99.9", Figure.LATENCY_P999_MS));
  private static final List<Style> STYLES =
      List.of(
          new Style(Engine.SEMEL, "Semel", "#0b62a4", "none"),
          new Style(Engine.KAFKA_STREAMS, "Kafka Streams", "#c4560c", "7 3"),
          new Style(Engine.FLINK, "Flink", "#4d7c2a", "2 3"));

  private final List<Result> results;
  private final double[] loads;
  private final int decades;
  private final StringBuilder svg = new StringBuilder();

  private LatencyChart(List<Result> results) {
    this.results = results;
    this.loads = results.stream().mapToDouble(LatencyChart::loadOf).distinct().sorted().toArray();
    this.decades =
        (int)
            Math.ceil(
                Math.log10(
                    results.stream()
                        .mapToDouble(result -> result.median(Figure.LATENCY_P999_MS))
                        .reduce(10, Math::max)));
  }

  /** Draws nothing if a run failed, since a line would pass over its point as if it were there. */
  public static Optional<String> of(List<Result> results) {
    return results.stream().allMatch(Result::outputMatches)
        ? Optional.of(new LatencyChart(results).draw())
        : Optional.empty();
  }

  private static double loadOf(Result result) {
    return result.median(Figure.OFFERED_PER_SECOND);
  }

  private String draw() {
    int width = LEFT + PANELS.size() * PANEL_STEP - MARGIN;
    add(
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12' fill='#222'>",
        width, TOP + HEIGHT + 50);
    add(
        "<title>Latency against offered load</title><rect width='100%%' height='100%%' fill='white'/>");
    for (int i = 0; i < STYLES.size(); i++) {
      line(
          STYLES.get(i),
          String.format(Locale.ROOT, "%d,16 %d,16", LEFT + 160 * i, LEFT + 160 * i + 32));
      add("<text x='%d' y='20'>%s</text>", LEFT + 160 * i + 38, STYLES.get(i).name);
    }
    for (int decade = 0; decade <= decades; decade++) {
      double millis = Math.pow(10, decade);
      add(
          "<text x='%d' y='%.1f' text-anchor='end'>%,.0f ms</text>",
          LEFT - 6, y(millis) + 4, millis);
    }
    for (int i = 0; i < PANELS.size(); i++) {
      draw(PANELS.get(i), LEFT + i * PANEL_STEP);
    }
    add(
        "<text x='%d' y='%d' text-anchor='middle'>Offered load, in thousands of records a second</text></svg>",
        width / 2, TOP + HEIGHT + 40);
    return svg.toString();
  }

  private void draw(Panel panel, int left) {
    add("<text x='%d' y='%d' font-weight='bold'>%s</text>", left, TOP - 10, panel.title);
    for (int decade = 0; decade <= decades; decade++) {
      add("<path d='M%d %.1fh%d' stroke='#ddd'/>", left, y(Math.pow(10, decade)), PANEL_WIDTH);
    }
    for (double load : loads) {
      add(
          "<text x='%.1f' y='%d' text-anchor='middle'>%.0f</text>",
          left + x(load), TOP + HEIGHT + 18, load / 1_000);
    }
    for (Style style : STYLES) {
      List<String> points = new ArrayList<>();
      for (Result result : results) {
        if (result.engine() == style.engine) {
          double x = left + x(loadOf(result));
          double y = y(result.median(panel.figure));
          points.add(String.format(Locale.ROOT, "%.1f,%.1f", x, y));
          add("<circle cx='%.1f' cy='%.1f' r='3' fill='%s'/>", x, y, style.colour);
        }
      }
      line(style, String.join(" ", points));
    }
  }

  private void line(Style style, String points) {
    add(
        "<polyline points='%s' fill='none' stroke='%s' stroke-width='2' stroke-dasharray='%s'/>",
        points, style.colour, style.dashes);
  }

  private double x(double load) {
    return MARGIN
        + (loads.length < 2
            ? 0
            : (PANEL_WIDTH - 2 * MARGIN)
                * Math.log(load / loads[0])
                / Math.log(loads[loads.length - 1] / loads[0]));
  }

  private double y(double millis) {
    return TOP + HEIGHT * (1 - Math.log10(Math.max(1, millis)) / decades);
  }

  @SuppressWarnings("AnnotateFormatMethod") // Its annotation is not on the class path.
  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
