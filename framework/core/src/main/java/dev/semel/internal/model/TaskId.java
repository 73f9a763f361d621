package dev.semel.internal.model;

import java.util.Comparator;

/** One stage on one partition number: the unit of ownership, rollback and restore. */
public record TaskId(String stage, int partition) implements Comparable<TaskId> {
  private static final Comparator<TaskId> ORDER =
      Comparator.comparing(TaskId::stage).thenComparingInt(TaskId::partition);

  @Override
  public int compareTo(TaskId other) {
    return ORDER.compare(this, other);
  }

  @Override
  public String toString() {
    return stage + "-" + partition;
  }
}
