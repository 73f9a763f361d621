package dev.semel.internal.plan;

import java.util.Set;

/**
 * What a step does with time, from which the order of a task's work follows.
 *
 * @param delayMillis how long after its own time a result may come
 */
public record Timing(Set<Trait> traits, long delayMillis) {
  public static final Timing NONE = of();

  /** One thing that a step does. */
  public enum Trait {
    /** No result comes in the call that brings its record. */
    DEFERS,
    /** Some results come only once the watermark has passed them. */
    FIRES,
    /** Its results depend on the order of its records among its own firings. */
    TIMERS,
    /** A record that is behind may be late for it. */
    REFUSES,
    /** What it passes on is the table of a join as of a time. */
    TABLE
  }

  public static Timing of(Trait... traits) {
    return new Timing(Set.of(traits), 0);
  }

  public Timing delayedBy(long millis) {
    return new Timing(traits, millis);
  }
}
