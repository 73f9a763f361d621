package dev.semel.bench;

/** How much work a suite does. */
enum Length {
  QUICK,
  FULL;

  int choose(int quick, int full) {
    return this == QUICK ? quick : full;
  }
}
