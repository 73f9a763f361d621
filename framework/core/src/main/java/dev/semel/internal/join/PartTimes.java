package dev.semel.internal.join;

import java.util.Arrays;

/**
 * Tells which overflow cells of one bucket can hold a range of times. Records come roughly in order
 * of time, so those cells lie together.
 */
final class PartTimes {
  /** By cell, the latest time up to it, and the earliest from it on. Both only rise. */
  private long[] latestUpTo = new long[16];

  private long[] earliestFrom = new long[16];
  private int size;

  int size() {
    return size;
  }

  /** Notes the times of the next cell. */
  void add(long earliest, long latest) {
    if (size == latestUpTo.length) {
      latestUpTo = Arrays.copyOf(latestUpTo, 2 * size);
      earliestFrom = Arrays.copyOf(earliestFrom, 2 * size);
    }
    latestUpTo[size] = size == 0 ? latest : Math.max(latest, latestUpTo[size - 1]);
    Arrays.fill(earliestFrom, firstAbove(earliestFrom, earliest), size + 1, earliest);
    size++;
  }

  /** Returns the first cell that may have this time or a later one. */
  int firstFrom(long earliest) {
    return firstAbove(latestUpTo, earliest - 1);
  }

  /** Returns the cell after the last that may have this time or an earlier one. */
  int endUpTo(long latest) {
    return firstAbove(earliestFrom, latest);
  }

  private int firstAbove(long[] rising, long time) {
    int low = 0;
    for (int high = size; low < high; ) {
      int middle = (low + high) >>> 1;
      if (rising[middle] > time) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }
}
