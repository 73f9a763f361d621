package dev.semel.internal.task;

/**
 * How often a task takes a savepoint. One costs an encoding of all state that was touched, and a
 * failure costs a replay from the last. So there are none between cuts until something fails; then
 * they come every few records, and ever less often as failures stay away. The benchmark is
 * ledger-failing.
 */
final class SavepointPolicy {
  private static final int MIN_UNITS = 16;
  private static final long FORGOTTEN_AFTER = 20_000;

  private long sinceFailure = FORGOTTEN_AFTER;
  private long sinceSavepoint;

  /** Returns how many units may come before the next savepoint. */
  long unitsLeft() {
    return sinceFailure >= FORGOTTEN_AFTER
        ? Integer.MAX_VALUE
        : Math.max(0, Math.max(MIN_UNITS, sinceFailure / 4) - sinceSavepoint);
  }

  void did(int units) {
    sinceFailure += units;
    sinceSavepoint += units;
  }

  void saved() {
    sinceSavepoint = 0;
  }

  void failed() {
    sinceFailure = 0;
  }
}
