package dev.semel.bench.job;

/** How much work a suite does. */
public enum Length {
  QUICK,
  FULL;

  public int choose(int quick, int full) {
    return this == QUICK ? quick : full;
  }
}
