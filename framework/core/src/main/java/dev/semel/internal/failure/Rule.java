package dev.semel.internal.failure;

import dev.semel.SemelException;
import java.util.List;

/**
 * One policy as the author described it.
 *
 * @param type what the failure, or one of its causes, must be
 * @param deadLetter what follows the retries, as opposed to a stop
 */
public record Rule(
    Class<? extends Exception> type,
    int retries,
    long firstBackoffMillis,
    long longestBackoffMillis,
    boolean deadLetter) {
  public static final Rule STOP = new Rule(Exception.class, 0, 0, 0, false);

  /** Refuses this rule if one that is tried before it takes all of its failures. */
  public void checkReachableAfter(List<Rule> earlier) {
    for (Rule rule : earlier) {
      if (rule.type.isAssignableFrom(type)) {
        throw new SemelException(
            "The policy for %s could never apply, since an earlier one takes every %s. Add the narrower one first."
                .formatted(type.getName(), rule.type.getName()));
      }
    }
  }

  /** Returns how long to wait after so many failed attempts. */
  public long backoffMillis(int attempts) {
    return (long)
        Math.min(
            (double) longestBackoffMillis, Math.scalb((double) firstBackoffMillis, attempts - 1));
  }
}
