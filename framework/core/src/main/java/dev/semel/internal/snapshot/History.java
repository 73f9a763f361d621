package dev.semel.internal.snapshot;

import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What Kafka has of one changelog partition now. A cluster that is restored from a backup, or
 * truncates a log, keeps the topic's id and gives the same offsets to other records. Those are
 * written later, so their timestamps tell them apart.
 *
 * @param firstAt gives the first offset with that timestamp or a later one, or a negative number
 */
record History(LongSupplier end, LongUnaryOperator firstAt) {
  /**
   * Returns a time, now or soon after, that all records below the offset precede. Their clock may
   * have been ahead.
   */
  long timeAfter(long offset, long nowMillis) {
    long millis = nowMillis + 1;
    for (long step = 100; writtenSince(millis, offset); step *= 2) {
      millis = Math.addExact(millis, step);
    }
    return millis;
  }

  private boolean writtenSince(long millis, long below) {
    long first = firstAt.applyAsLong(millis);
    return first >= 0 && first < below;
  }

  /** Returns why the snapshot is not of this history, as a clause, or null if it is. */
  @Nullable String against(Manifest manifest) {
    long now = end.getAsLong();
    if (manifest.offset() > now) {
      return "it reaches offset %d, and the changelog ends at %d".formatted(manifest.offset(), now);
    }
    return writtenSince(manifest.recordsBeforeMillis(), manifest.offset())
        ? "the changelog has gone back since, and has other records below offset "
            + manifest.offset()
        : null;
  }
}
