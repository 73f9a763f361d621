package dev.semel.bench.streams;

/**
 * How a stage divides its state: by time into slices, and each slice by a hash into pages.
 *
 * @param millis the length of a slice; slice {@code n} starts at {@code n * millis}
 * @param pages more pages make each cheaper to search and copy, and fewer make for fewer writes
 * @param span how many slices a window covers
 */
record Slicing(long millis, int pages, int span) {
  long sliceOf(long timestamp) {
    return Math.floorDiv(timestamp, millis);
  }

  long start(long slice) {
    return slice * millis;
  }

  long endExclusive(long slice) {
    return start(slice + 1);
  }

  int pageOf(long id) {
    return (int) ((((id * 0x9E3779B97F4A7C15L) >>> 32) * pages) >>> 32);
  }
}
