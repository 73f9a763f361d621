package dev.semel.internal.model;

import java.util.ArrayList;
import java.util.List;

/**
 * How much lies on disk until event time has passed it.
 *
 * @param records those of a sort, of the stream of a join as of a time, and a left join's that came
 *     before any match
 * @param windows the next to close: one for each frame of a key, and one for all of a key's
 *     sessions
 */
public record Waiting(long records, long windows, long timers) {
  public static final Waiting NOTHING = new Waiting(0, 0, 0);

  public Waiting plus(Waiting other) {
    return new Waiting(records + other.records, windows + other.windows, timers + other.timers);
  }

  public long total() {
    return records + windows + timers;
  }

  /** Returns a sentence such as "2 records and 1 timer wait on disk.", if anything does. */
  public String sentence() {
    List<String> parts = new ArrayList<>();
    addPart(parts, records, "record");
    addPart(parts, windows, "window");
    addPart(parts, timers, "timer");
    return Wording.list(parts) + (total() == 1 ? " waits" : " wait") + " on disk.";
  }

  private static void addPart(List<String> parts, long count, String noun) {
    if (count > 0) {
      parts.add(Wording.count(count, noun));
    }
  }
}
