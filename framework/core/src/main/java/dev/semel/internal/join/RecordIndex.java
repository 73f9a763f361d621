package dev.semel.internal.join;

/**
 * Finds a {@link RecordLog}'s records by a hash. They are numbered in order of arrival, and lie in
 * a ring of plain arrays. Each points to the one before it in its hash's chain, and a chain ends
 * where it reaches a record that has left, so leaving costs nothing.
 */
final class RecordIndex {
  static final int BYTES_PER_RECORD = 36;
  static final long NONE = 0;

  private static final int MIN_CAPACITY = 4;

  private int[] hashes = {};
  private long[] times = {};

  /** A segment's number above 16 bits of offset in it. */
  private long[] places = {};

  private long[] previous = {};
  private long[] chains = {};
  private long first = NONE + 1;
  private long end = first;

  RecordIndex() {
    resize(MIN_CAPACITY);
  }

  int size() {
    return (int) (end - first);
  }

  long bytes() {
    return (long) BYTES_PER_RECORD * hashes.length;
  }

  void add(int hash, long time, long segment, int offset) {
    if (size() == hashes.length) {
      resize(2 * hashes.length);
    }
    put(end++, hash, time, (segment << 16) | offset);
  }

  private void put(long record, int hash, long time, long place) {
    int at = slot(record);
    hashes[at] = hash;
    times[at] = time;
    places[at] = place;
    previous[at] = chains[slot(hash)];
    chains[slot(hash)] = record;
  }

  /** Returns the latest record with this hash, or {@link #NONE}. */
  long latest(int hash) {
    return matching(chains[slot(hash)], hash);
  }

  /** Returns the latest record before this one with the same hash, or {@link #NONE}. */
  long before(long record) {
    return matching(previous[slot(record)], hashes[slot(record)]);
  }

  private long matching(long from, int hash) {
    long record = from;
    while (record >= first && hashes[slot(record)] != hash) {
      record = previous[slot(record)];
    }
    return record >= first ? record : NONE;
  }

  long time(long record) {
    return times[slot(record)];
  }

  long segment(long record) {
    return places[slot(record)] >>> 16;
  }

  int offset(long record) {
    return (int) places[slot(record)] & 0xFFFF;
  }

  /** Returns the latest time in the oldest segment, which there must be. */
  long latestOfOldest() {
    long latest = Long.MIN_VALUE;
    for (long record = first; record < end && segment(record) == segment(first); record++) {
      latest = Math.max(latest, time(record));
    }
    return latest;
  }

  /** Forgets the records of all segments outside the range. */
  void keep(long firstSegment, long endSegment) {
    while (first < end && segment(first) < firstSegment) {
      first++;
    }
    while (first < end && segment(end - 1) >= endSegment) {
      int at = slot(--end);
      chains[slot(hashes[at])] = previous[at];
    }
    if (size() < hashes.length / 8 && hashes.length > MIN_CAPACITY) {
      resize(hashes.length / 2);
    }
  }

  private void resize(int capacity) {
    int[] oldHashes = hashes;
    long[] oldTimes = times;
    long[] oldPlaces = places;
    hashes = new int[capacity];
    times = new long[capacity];
    places = new long[capacity];
    previous = new long[capacity];
    chains = new long[capacity];
    for (long record = first; record < end; record++) {
      int at = (int) record & (oldHashes.length - 1);
      put(record, oldHashes[at], oldTimes[at], oldPlaces[at]);
    }
  }

  private int slot(long number) {
    return (int) number & (hashes.length - 1);
  }
}
