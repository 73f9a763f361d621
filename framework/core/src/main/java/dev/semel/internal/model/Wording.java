package dev.semel.internal.model;

import java.util.List;

/** Numbers and lists as they stand in a sentence. */
public final class Wording {
  private Wording() {}

  /** Returns "1 record" or "2 records". */
  public static String count(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  /** Returns "a", "a and b" or "a, b and c". */
  public static String list(List<String> parts) {
    int last = parts.size() - 1;
    return last < 1
        ? String.join("", parts)
        : String.join(", ", parts.subList(0, last)) + " and " + parts.get(last);
  }

  /** Returns a span in the largest unit that gives a whole number. */
  public static String span(long millis) {
    if (millis % 3_600_000 == 0) {
      return count(millis / 3_600_000, "hour");
    }
    if (millis % 60_000 == 0) {
      return count(millis / 60_000, "minute");
    }
    return millis % 1_000 == 0 ? count(millis / 1_000, "second") : count(millis, "millisecond");
  }
}
