package dev.semel.bench.report;

import java.util.Map;
import java.util.Optional;

/**
 * What one run gave.
 *
 * @param problem why it failed, or how its output differs from the reference
 */
public record Outcome(Map<Figure, Double> figures, Optional<String> problem) {
  /** Returns the figure, or NaN if the run did not yield it. */
  public double get(Figure figure) {
    return figures.getOrDefault(figure, Double.NaN);
  }
}
