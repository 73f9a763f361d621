package dev.semel.internal.sim.kafka;

import java.util.ArrayList;
import java.util.List;

/** One transaction. Its outcome is decided first, and reaches each partition some time later. */
final class Transaction {
  private enum Status {
    OPEN,
    COMMITTED,
    ABORTED
  }

  private final List<Runnable> markersOwed = new ArrayList<>();
  private Status status = Status.OPEN;

  boolean open() {
    return status == Status.OPEN;
  }

  boolean committed() {
    return status == Status.COMMITTED;
  }

  /** Adds a marker to write once the outcome is decided. */
  void owe(Runnable marker) {
    markersOwed.add(marker);
  }

  /** Decides the outcome, and returns the markers to write. */
  List<Runnable> decide(boolean commit) {
    status = commit ? Status.COMMITTED : Status.ABORTED;
    return List.copyOf(markersOwed);
  }

  /** Writes one marker, unless it is written already. */
  void write(Runnable marker) {
    if (markersOwed.remove(marker)) {
      marker.run();
    }
  }

  void writeAllMarkers() {
    List.copyOf(markersOwed).forEach(this::write);
  }

  boolean complete() {
    return !open() && markersOwed.isEmpty();
  }
}
