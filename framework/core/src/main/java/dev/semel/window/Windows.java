package dev.semel.window;

import static java.util.Objects.requireNonNull;

import dev.semel.SemelException;
import dev.semel.internal.time.Times;
import dev.semel.internal.window.WindowSpec;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;

/**
 * How a key's records are grouped by event time. A window closes once the watermark has reached its
 * end, gives its one final result, and leaves the state. One with no record gives none. Immutable.
 */
public final class Windows {
  private static final int MAX_OVERLAP = 100_000;

  static {
    Access.open();
  }

  final WindowSpec spec;
  final boolean early;

  private Windows(WindowSpec spec, boolean early) {
    this.spec = spec;
    this.early = early;
  }

  /** Returns windows that follow one another, counted from the start of 1970 in UTC. */
  public static Windows tumbling(Duration size) {
    return hopping(size, size);
  }

  /**
   * Returns windows that overlap, one starting at each multiple of {@code every}. A record costs
   * one update however many it is in, and a result a few dozen merges at most.
   *
   * @param size a multiple of {@code every}, and at most 100,000 times it
   */
  public static Windows hopping(Duration size, Duration every) {
    long length = Times.positiveMillis("size of a window", size);
    long step = Times.positiveMillis("step of a window", every);
    if (length % step != 0 || length / step > MAX_OVERLAP) {
      throw new SemelException(
          "A window of %s cannot start every %s: its size must be 1 to %d whole steps."
              .formatted(size, every, MAX_OVERLAP));
    }
    return new Windows(new WindowSpec.Fixed(step, (int) (length / step)), false);
  }

  /**
   * Returns a window for each millisecond at which a key's last {@code size} of time gains or loses
   * a record: one that ends with each record, and one that starts just after it. So every set of
   * records that lie less than {@code size} apart is in some result. These have no early updates.
   */
  public static Windows sliding(Duration size) {
    return new Windows(
        new WindowSpec.Sliding(Times.positiveMillis("size of a window", size)), false);
  }

  /**
   * Returns sessions: runs of records that are at most {@code gap} apart. A session starts at its
   * first record, and ends a gap after its last. A key may have any number of open sessions.
   */
  public static Windows sessions(Duration gap) {
    return new Windows(
        new WindowSpec.Session(Times.positiveMillis("gap of a session", gap)), false);
  }

  /** Returns the days of a time zone, of which some have 23 or 25 hours. */
  public static Windows days(ZoneId zone) {
    return calendar(ChronoUnit.DAYS, DayOfWeek.MONDAY, zone);
  }

  /** Returns the weeks of a time zone. */
  public static Windows weeks(DayOfWeek firstDay, ZoneId zone) {
    return calendar(ChronoUnit.WEEKS, requireNonNull(firstDay, "firstDay"), zone);
  }

  /** Returns the months of a time zone. */
  public static Windows months(ZoneId zone) {
    return calendar(ChronoUnit.MONTHS, DayOfWeek.MONDAY, zone);
  }

  private static Windows calendar(ChronoUnit unit, DayOfWeek firstDay, ZoneId zone) {
    return new Windows(
        new WindowSpec.Calendar(unit, firstDay, requireNonNull(zone, "zone")), false);
  }

  /**
   * Also gives a result so far, at each commit, for every open window that has changed. Which of
   * those there are depends on when commits happen. A session's bounds may differ between them.
   */
  public Windows withEarlyUpdates() {
    if (spec instanceof WindowSpec.Sliding) {
      throw new SemelException(
          "Sliding windows have no early updates. Each record ends one of its own.");
    }
    return new Windows(spec, true);
  }
}
