package dev.semel.generator;

/**
 * How a run differed from the interpreter.
 *
 * @param faults how many had struck
 */
record Finding(Case of, Kind kind, String detail, int faults) {
  enum Kind {
    STOPPED,
    OUTPUT,
    LATE_RECORDS,
    DEAD_LETTERS,
    /** A result came only at the end of the input, though every watermark had passed it. */
    OVERDUE
  }

  @Override
  public String toString() {
    return of
        + (faults == 0 ? "" : ", of which " + faults + " struck")
        + "\n"
        + kind
        + ": "
        + detail;
  }
}
