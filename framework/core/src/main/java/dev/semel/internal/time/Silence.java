package dev.semel.internal.time;

import dev.semel.internal.model.TimeStatus;
import org.jspecify.annotations.Nullable;

/**
 * Moves one source partition's watermark while it is caught up and silent. Processing thread only.
 */
public sealed interface Silence permits FollowPartitions, FollowClock {
  /** Notes a record of the partition's own. */
  void heard(long nowMillis);

  /** Returns what the partition's time should become, or null if it is to stay. */
  @Nullable TimeStatus review(SourceWatermarks watermarks, long position, TimeStatus current);
}
