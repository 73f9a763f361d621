package dev.semel.internal.sink;

import java.time.Duration;
import java.util.function.Supplier;

/**
 * A sink as the author described it.
 *
 * @param name that of its outbox, and of its offsets in the database
 * @param partitions of the outbox, or 0 for as many as the stage that sends to it has tasks
 * @param keep how long rows stay in the outbox once they are written
 * @param database makes a way to the database, and does not connect yet
 */
public record SinkSpec(
    String name,
    RowLayout layout,
    RowFormat format,
    int partitions,
    Duration keep,
    Supplier<Database> database) {
  private static final String SUFFIX = "-outbox";

  /** Returns the name of the outbox within its pipeline, which is also that of its stage. */
  public String outbox() {
    return name + SUFFIX;
  }

  /** Returns whether a topic that a pipeline shuffles through is an outbox. */
  public static boolean isOutbox(String topic) {
    return topic.endsWith(SUFFIX);
  }

  /** Returns the name of the sink that an outbox's topic belongs to. */
  public static String nameOf(String topic) {
    return topic.substring(topic.indexOf("--") + 2, topic.length() - SUFFIX.length());
  }
}
