package dev.semel.internal.worker;

import dev.semel.internal.loop.Scheduler;
import java.time.Duration;
import java.util.Optional;

/** How long ago a worker's group last confirmed it. The poll thread writes it, and any may read. */
final class Lease {
  private final Scheduler clock;
  private final long lengthNanos;
  private long heartbeats;
  private int generation = -1;
  private long lookedNanos;
  private volatile long confirmedNanos;

  Lease(Scheduler clock, Duration length) {
    this.clock = clock;
    this.lengthNanos = length.toNanos();
    this.lookedNanos = clock.nanos();
    this.confirmedNanos = lookedNanos;
  }

  /**
   * An answer counts from the look before it, since the process may have been frozen in between.
   */
  void look(long heartbeatsNow, int generationNow) {
    if (heartbeatsNow != heartbeats || generationNow > generation) {
      confirmedNanos = lookedNanos;
    }
    heartbeats = heartbeatsNow;
    generation = generationNow;
    lookedNanos = clock.nanos();
  }

  /** Returns how long the group has been silent, if its tasks may have another owner by now. */
  Optional<Duration> overdue() {
    long silent = clock.nanos() - confirmedNanos;
    return silent > lengthNanos ? Optional.of(Duration.ofNanos(silent)) : Optional.empty();
  }
}
