package dev.semel.internal.kafka;

import dev.semel.internal.model.Changes;
import java.time.Duration;

/** The one partition of a control topic. */
public interface ControlLog {
  /** Writes the records, and returns once they are acknowledged. Thread-safe. */
  void append(Changes records);

  /** Writes the records in the background, and runs {@code onFailure} if one is lost. */
  void appendLater(Changes records, Runnable onFailure);

  /** Returns what was written since the last call, or since the start. One thread at a time. */
  Changes readNew();

  /** Waits for background writes, and closes. */
  void close(Duration timeout);
}
