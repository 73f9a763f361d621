package dev.semel.internal.time;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.operator.Alarms;
import dev.semel.internal.operator.Wiring;
import dev.semel.internal.state.Agenda;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.StateSpec;
import java.nio.ByteBuffer;

/**
 * One side of an interval join, by key. A key's records lie in buckets as long as the interval, so
 * a record reads two at most.
 *
 * <p>A bucket's cell is the number of its overflow cells and its latest time, then records: the
 * time, and the value behind its length. Once large, its records move to an overflow cell and are
 * not written again. It goes once nothing can meet its latest record.
 */
final class RecordBuckets {
  private static final int MAX_BUCKET_BYTES = 2 << 10;
  private static final int BUCKET_HEADER_BYTES = Integer.BYTES + Long.BYTES;
  private static final int RECORD_HEADER_BYTES = Long.BYTES + Integer.BYTES;

  /** Gets a record's time, and its value as a range of bytes. */
  interface Match {
    void found(long time, byte[] bytes, int from, int to);
  }

  private final Cells cells;
  private final Agenda agenda;
  private final long millis;
  private final long retention;

  /** A record can be met until the watermark is more than {@code retention} past it. */
  RecordBuckets(StateSpec state, StateSpec expiry, long millis, long retention, Wiring wiring) {
    this.cells = wiring.state().cells(state);
    this.millis = millis;
    this.retention = retention;
    this.agenda =
        wiring
            .shop()
            .alarms
            .create(
                wiring,
                Alarms.Domain.EVENT_TIME,
                expiry,
                "expiry of a join's record",
                this::expire);
  }

  long millis() {
    return millis;
  }

  long retention() {
    return retention;
  }

  long startOf(long time) {
    return time - Math.floorMod(time, millis);
  }

  void add(byte[] key, long time, byte[] value) {
    long start = startOf(time);
    byte[] bucket = cells.at(key, start).bytes();
    if (bucket == null) {
      bucket = header(0, time);
      agenda.add(time + retention, key, ByteBuffer.allocate(Long.BYTES).putLong(start).array());
    } else if (bucket.length + value.length > MAX_BUCKET_BYTES) {
      int overflows = overflowsOf(bucket);
      cells.at(key, start, overflows).set(bucket);
      bucket = header(overflows + 1, latestOf(bucket));
      cells.at(key, start);
    }
    ByteBuffer grown = ByteBuffer.allocate(bucket.length + RECORD_HEADER_BYTES + value.length);
    grown.put(bucket).putLong(time).putInt(value.length).put(value);
    cells.set(grown.putLong(Integer.BYTES, Math.max(time, latestOf(bucket))).array());
  }

  /** Returns whether the key's bucket has any record between the two times, both included. */
  boolean find(byte[] key, long start, long earliest, long latest, Match match) {
    boolean any = false;
    byte[] bucket = cells.look(key, start);
    int overflows = bucket == null ? -1 : overflowsOf(bucket);
    for (int part = 0; part <= overflows; part++) {
      byte[] bytes =
          requireNonNull(part == overflows ? bucket : cells.at(key, start, part).bytes());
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

  private void expire(long time, byte[] key, byte[] note) {
    long start = ByteBuffer.wrap(note).getLong();
    byte[] bucket = requireNonNull(cells.at(key, start).bytes());
    long due = latestOf(bucket) + retention;
    if (due > time) {
      agenda.add(due, key, note);
      return;
    }
    cells.set(null);
    for (int part = overflowsOf(bucket) - 1; part >= 0; part--) {
      cells.at(key, start, part).set(null);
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
