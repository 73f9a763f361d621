package dev.semel;

import java.util.List;

/**
 * Whether an instance is able to work: it has Kafka, its tasks, their state and its lookup tables.
 *
 * @param obstacles a sentence for each thing that it lacks
 */
public record Readiness(List<String> obstacles) {
  /** Copies the list. */
  public Readiness {
    obstacles = List.copyOf(obstacles);
  }

  /** Returns whether there is no obstacle. */
  public boolean ready() {
    return obstacles.isEmpty();
  }
}
