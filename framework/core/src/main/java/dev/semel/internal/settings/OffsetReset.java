package dev.semel.internal.settings;

import java.time.Duration;
import java.util.Locale;

/**
 * The setting {@code auto.offset.reset}. Semel applies it itself, and only on a true first start: a
 * consumer would also apply it when offsets are lost, and hide the loss.
 *
 * @param back how far before now {@link Kind#BY_DURATION} starts
 */
public record OffsetReset(Kind kind, Duration back) {
  private static final String BY_DURATION = "by_duration:";

  /** Kafka's policies. */
  public enum Kind {
    EARLIEST,
    LATEST,
    BY_DURATION,
    NONE
  }

  /** Reads a value that Kafka's own validator has passed. */
  static OffsetReset parse(String value) {
    if (value.startsWith(BY_DURATION)) {
      return new OffsetReset(
          Kind.BY_DURATION, Duration.parse(value.substring(BY_DURATION.length())));
    }
    return new OffsetReset(Kind.valueOf(value.toUpperCase(Locale.ROOT)), Duration.ZERO);
  }
}
