package dev.semel.internal.failure;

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

  /** Returns how long to wait after so many failed attempts. */
  public long backoffMillis(int attempts) {
    return (long)
        Math.min(
            (double) longestBackoffMillis, Math.scalb((double) firstBackoffMillis, attempts - 1));
  }
}
