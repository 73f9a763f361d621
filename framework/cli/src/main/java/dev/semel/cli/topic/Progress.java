package dev.semel.cli.topic;

import dev.semel.cli.file.DataFile;
import java.time.Duration;
import java.util.function.Consumer;

/** Counts the rows of one pass over a file, and reports every two seconds. */
final class Progress {
  private static final long INTERVAL_NANOS = Duration.ofSeconds(2).toNanos();

  private final String verb;
  private final DataFile file;
  private final Consumer<String> notes;
  private long rows;
  private long reportedNanos = System.nanoTime();

  Progress(String verb, DataFile file, Consumer<String> notes) {
    this.verb = verb;
    this.file = file;
    this.notes = notes;
  }

  void countRow() {
    rows++;
    if (rows % 64 == 0 && System.nanoTime() - reportedNanos > INTERVAL_NANOS) {
      reportedNanos = System.nanoTime();
      notes.accept("%s %,d rows (%d%%)".formatted(verb, rows, file.percentRead()));
    }
  }

  long rows() {
    return rows;
  }
}
