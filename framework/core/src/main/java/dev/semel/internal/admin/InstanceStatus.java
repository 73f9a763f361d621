package dev.semel.internal.admin;

import java.util.List;

/**
 * What only a running instance knows. It travels as JSON with these names.
 *
 * @param holds a sentence for each thing that holds it back
 */
public record InstanceStatus(
    String instance, boolean ready, List<Position> positions, List<String> holds) {
  /** The next offset that it will process. */
  public record Position(String topic, int partition, long position) {}
}
