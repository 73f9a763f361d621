package dev.semel.internal.join;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.state.Cells;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Records with their times, in numbered buckets for each key. A bucket may have any number.
 *
 * <p>A bucket's cell is the number of its overflow cells and its latest time, then records: the
 * time, and the value behind its length. Once large, its records move to an overflow cell and are
 * not written again. The times of a busy bucket's overflow cells are kept on the heap, so that a
 * search does not read those that are all too early or too late.
 */
final class Buckets {
  private static final int MAX_BUCKET_BYTES = 2 << 10;
  private static final int BUCKET_HEADER_BYTES = Integer.BYTES + Long.BYTES;
  private static final int RECORD_HEADER_BYTES = Long.BYTES + Integer.BYTES;

  private static final int BUSY_FROM_OVERFLOWS = 4;
  private static final int MAX_BUSY_BUCKETS = 1_024;

  private record Bucket(ByteBuffer key, long number) {}

  /** Gets a record's time, and its value as a range of bytes. */
  interface Match {
    void found(long time, byte[] bytes, int from, int to);
  }

  private final Cells cells;

  /** The one that was used longest ago comes first. */
  private final Map<Bucket, PartTimes> busy = new LinkedHashMap<>(16, 0.75f, true);

  /** The busy buckets whose times have been read since the last savepoint. */
  private final Set<Bucket> unsaved = new HashSet<>();

  Buckets(Cells cells) {
    this.cells = cells;
  }

  /** Returns whether the record is its bucket's first. */
  boolean add(byte[] key, long number, long time, byte[] value) {
    byte[] bucket = cells.at(key, number).bytes();
    boolean first = bucket == null;
    if (bucket == null) {
      bucket = header(0, time);
    } else if (bucket.length + value.length > MAX_BUCKET_BYTES) {
      int overflows = overflowsOf(bucket);
      cells.at(key, number, overflows).set(bucket);
      bucket = header(overflows + 1, latestOf(bucket));
      cells.at(key, number);
    }
    ByteBuffer grown = ByteBuffer.allocate(bucket.length + RECORD_HEADER_BYTES + value.length);
    grown.put(bucket).putLong(time).putInt(value.length).put(value);
    cells.set(grown.putLong(Integer.BYTES, Math.max(time, latestOf(bucket))).array());
    return first;
  }

  /** Returns whether there is such a bucket. The answer is cached. */
  boolean has(byte[] key, long number) {
    return cells.at(key, number).exists();
  }

  /** Returns whether the bucket has any record between the two times, both included. */
  boolean find(byte[] key, long number, long earliest, long latest, Match match) {
    byte[] bucket = cells.look(key, number);
    if (bucket == null) {
      return false;
    }
    int first = 0;
    int end = overflowsOf(bucket);
    if (end >= BUSY_FROM_OVERFLOWS && earliest > Long.MIN_VALUE) {
      PartTimes times = timesOf(key, number, end);
      first = times.firstFrom(earliest);
      end = times.endUpTo(latest);
    }
    boolean any = false;
    for (int part = first; part < end; part++) {
      any |= findIn(requireNonNull(cells.look(key, number, part)), earliest, latest, match);
    }
    return findIn(bucket, earliest, latest, match) || any;
  }

  /**
   * Gives the match the first record whose value is wanted, and returns whether there is one. The
   * bucket must exist.
   */
  boolean findFirst(byte[] key, long number, Predicate<ByteBuffer> wanted, Match match) {
    byte[] bucket = requireNonNull(cells.look(key, number));
    int overflows = overflowsOf(bucket);
    for (int part = 0; part <= overflows; part++) {
      byte[] cell = part == overflows ? bucket : requireNonNull(cells.look(key, number, part));
      ByteBuffer records = ByteBuffer.wrap(cell);
      for (int at = BUCKET_HEADER_BYTES; at < cell.length; ) {
        int from = at + RECORD_HEADER_BYTES;
        int length = records.getInt(from - Integer.BYTES);
        if (wanted.test(records.slice(from, length))) {
          match.found(records.getLong(at), cell, from, from + length);
          return true;
        }
        at = from + length;
      }
    }
    return false;
  }

  private static boolean findIn(byte[] cell, long earliest, long latest, Match match) {
    boolean any = false;
    ByteBuffer records = ByteBuffer.wrap(cell);
    for (int at = BUCKET_HEADER_BYTES; at < cell.length; ) {
      long time = records.getLong(at);
      int from = at + RECORD_HEADER_BYTES;
      int to = from + records.getInt(from - Integer.BYTES);
      if (time >= earliest && time <= latest) {
        any = true;
        match.found(time, cell, from, to);
      }
      at = to;
    }
    return any;
  }

  private PartTimes timesOf(byte[] key, long number, int overflows) {
    Bucket bucket = new Bucket(ByteBuffer.wrap(key), number);
    PartTimes times = busy.computeIfAbsent(bucket, unused -> new PartTimes());
    if (busy.size() > MAX_BUSY_BUCKETS) {
      busy.remove(busy.keySet().iterator().next());
    }
    while (times.size() < overflows) {
      LongSummaryStatistics seen = new LongSummaryStatistics();
      findIn(
          requireNonNull(cells.look(key, number, times.size())),
          Long.MIN_VALUE,
          Long.MAX_VALUE,
          (time, bytes, from, to) -> seen.accept(time));
      times.add(seen.getMin(), seen.getMax());
      unsaved.add(bucket);
    }
    return times;
  }

  void saved() {
    unsaved.clear();
  }

  /** Follows a rollback of the cells. */
  void rollBack() {
    busy.keySet().removeAll(unsaved);
    unsaved.clear();
  }

  /** Returns the latest time in a bucket, which there must be. */
  long latest(byte[] key, long number) {
    return latestOf(requireNonNull(cells.at(key, number).bytes()));
  }

  void delete(byte[] key, long number) {
    int overflows = overflowsOf(requireNonNull(cells.at(key, number).bytes()));
    cells.set(null);
    if (overflows >= BUSY_FROM_OVERFLOWS) {
      busy.remove(new Bucket(ByteBuffer.wrap(key), number));
    }
    cells.deleteParts(key, number, overflows);
  }

  private static byte[] header(int overflows, long latest) {
    return ByteBuffer.allocate(BUCKET_HEADER_BYTES).putInt(overflows).putLong(latest).array();
  }

  private static int overflowsOf(byte[] bucket) {
    return ByteBuffer.wrap(bucket).getInt();
  }

  private static long latestOf(byte[] bucket) {
    return ByteBuffer.wrap(bucket).getLong(Integer.BYTES);
  }
}
