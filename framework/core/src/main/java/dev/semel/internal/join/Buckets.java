package dev.semel.internal.join;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.state.Cells;
import java.nio.ByteBuffer;

/**
 * Records with their times, in numbered buckets for each key. A bucket may have any number.
 *
 * <p>A bucket's cell is the number of its overflow cells and its latest time, then records: the
 * time, and the value behind its length. Once large, its records move to an overflow cell and are
 * not written again.
 */
final class Buckets {
  private static final int MAX_BUCKET_BYTES = 2 << 10;
  private static final int BUCKET_HEADER_BYTES = Integer.BYTES + Long.BYTES;
  private static final int RECORD_HEADER_BYTES = Long.BYTES + Integer.BYTES;

  /** Gets a record's time, and its value as a range of bytes. */
  interface Match {
    void found(long time, byte[] bytes, int from, int to);
  }

  private final Cells cells;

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

  /** Returns whether the bucket has any record between the two times, both included. */
  boolean find(byte[] key, long number, long earliest, long latest, Match match) {
    boolean any = false;
    byte[] bucket = cells.look(key, number);
    int overflows = bucket == null ? -1 : overflowsOf(bucket);
    for (int part = 0; part <= overflows; part++) {
      byte[] bytes = requireNonNull(part == overflows ? bucket : cells.look(key, number, part));
      ByteBuffer records = ByteBuffer.wrap(bytes);
      for (int at = BUCKET_HEADER_BYTES; at < bytes.length; ) {
        long time = records.getLong(at);
        int from = at + RECORD_HEADER_BYTES;
        int to = from + records.getInt(from - Integer.BYTES);
        if (time >= earliest && time <= latest) {
          any = true;
          match.found(time, bytes, from, to);
        }
        at = to;
      }
    }
    return any;
  }

  /** Returns the latest time in a bucket, which there must be. */
  long latest(byte[] key, long number) {
    return latestOf(requireNonNull(cells.at(key, number).bytes()));
  }

  void delete(byte[] key, long number) {
    int overflows = overflowsOf(requireNonNull(cells.at(key, number).bytes()));
    cells.set(null);
    for (int part = overflows - 1; part >= 0; part--) {
      cells.at(key, number, part).set(null);
    }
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
