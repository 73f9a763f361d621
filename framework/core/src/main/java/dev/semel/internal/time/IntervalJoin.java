package dev.semel.internal.time;

import dev.semel.internal.operator.Alarms;
import dev.semel.internal.operator.Item;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.Wiring;
import dev.semel.internal.state.Agenda;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.KeyScope;
import dev.semel.internal.state.ValueCodec;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Joins two streams within an interval. A record meets those of the other side that are there, and
 * is stored for those to come, so each pair is made once whichever came first.
 *
 * <p>A key's records lie in buckets as long as the interval, so a record reads two at most. A
 * bucket's cell is the number of its overflow cells, then records: the side, the time, and the
 * value behind its length. Once large, its records move to an overflow cell and are not written
 * again.
 *
 * <p>A left record that found no match looks again when none can come any more. So nothing stored
 * is ever marked as matched.
 */
final class IntervalJoin implements Operator {
  private static final int MAX_BUCKET_BYTES = 2 << 10;
  private static final int RECORD_HEADER_BYTES = 1 + Long.BYTES + Integer.BYTES;
  private static final byte LEFT = 0;
  private static final byte RIGHT = 1;

  private interface Match {
    void found(long time, byte[] bytes, int from, int to);
  }

  private final JoinStep step;
  private final long before;
  private final long after;
  private final long bucketMillis;
  private final Wiring wiring;
  private final ValueCodec lefts;
  private final ValueCodec rights;
  private final Cells buckets;
  private final Agenda agenda;

  IntervalJoin(JoinStep step, JoinSpec.Interval interval, Wiring wiring) {
    this.step = step;
    this.before = interval.beforeMillis();
    this.after = interval.afterMillis();
    this.bucketMillis = Math.max(1, before + after);
    this.wiring = wiring;
    this.lefts = step.codec(wiring, false);
    this.rights = step.codec(wiring, true);
    this.buckets = wiring.state().cells(step.cells());
    this.agenda =
        wiring
            .shop()
            .alarms
            .create(
                wiring,
                Alarms.Domain.EVENT_TIME,
                step.agenda("agenda"),
                "unmatched record",
                this::fire);
  }

  @Override
  public void accept(Item item, @Nullable Object value) {
    byte[] key = KeyScope.require(item.sourceKey());
    long time = item.eventTime();
    if (value instanceof JoinStep.Right right) {
      store(key, RIGHT, time, right.value() == null ? Times.NO_NOTE : rights.encode(right.value()));
      find(
          key,
          LEFT,
          time - after,
          time + before,
          (other, bytes, from, to) ->
              emit(
                  key,
                  Math.max(time, other),
                  Parked.valueOf(bytes, from, to, lefts),
                  right.value()));
      return;
    }
    byte[] encoded = value == null ? Times.NO_NOTE : lefts.encode(value);
    store(key, LEFT, time, encoded);
    boolean matched =
        find(
            key,
            RIGHT,
            time - before,
            time + after,
            (other, bytes, from, to) ->
                emit(key, Math.max(time, other), value, Parked.valueOf(bytes, from, to, rights)));
    if (!matched && step.joiner().keepsUnmatched()) {
      agenda.add(
          time + after,
          key,
          ByteBuffer.allocate(1 + encoded.length).put(LEFT).put(encoded).array());
    }
  }

  private void store(byte[] key, byte side, long time, byte[] value) {
    long start = bucketOf(time);
    byte[] bucket = buckets.at(key, start).bytes();
    if (bucket == null) {
      bucket = new byte[Integer.BYTES];
      // A left record may look for the bucket's last right one until then.
      agenda.add(start + bucketMillis + before + after, key, Times.NO_NOTE);
    } else if (bucket.length + value.length > MAX_BUCKET_BYTES) {
      int overflows = ByteBuffer.wrap(bucket).getInt();
      buckets.at(key, start, overflows).set(bucket);
      bucket = ByteBuffer.allocate(Integer.BYTES).putInt(overflows + 1).array();
      buckets.at(key, start);
    }
    ByteBuffer grown = ByteBuffer.allocate(bucket.length + RECORD_HEADER_BYTES + value.length);
    buckets.set(grown.put(bucket).put(side).putLong(time).putInt(value.length).put(value).array());
  }

  /** Returns whether the key has any record of the side between the two times, both included. */
  private boolean find(byte[] key, byte side, long earliest, long latest, Match match) {
    boolean any = false;
    for (long start = bucketOf(earliest); start <= latest; start += bucketMillis) {
      byte[] bucket = buckets.at(key, start).bytes();
      int overflows = bucket == null ? -1 : ByteBuffer.wrap(bucket).getInt();
      for (int part = 0; part <= overflows; part++) {
        byte[] bytes =
            Objects.requireNonNull(
                part == overflows ? bucket : buckets.at(key, start, part).bytes());
        ByteBuffer records = ByteBuffer.wrap(bytes);
        for (int at = Integer.BYTES; at < bytes.length; ) {
          long time = records.getLong(at + 1);
          int from = at + RECORD_HEADER_BYTES;
          int to = from + records.getInt(from - Integer.BYTES);
          if (bytes[at] == side && time >= earliest && time <= latest) {
            any = true;
            match.found(time, bytes, from, to);
          }
          at = to;
        }
      }
    }
    return any;
  }

  private void fire(long time, byte[] key, byte[] note) {
    if (note.length == 0) {
      delete(key, time - before - after - bucketMillis);
    } else if (!find(key, RIGHT, time - after - before, time, (other, bytes, from, to) -> {})
        && step.joiner().keepsUnmatched()) {
      emit(key, time, Parked.valueOf(note, 1, note.length, lefts), null);
    }
  }

  private void delete(byte[] key, long start) {
    int overflows =
        ByteBuffer.wrap(Objects.requireNonNull(buckets.at(key, start).bytes())).getInt();
    buckets.set(null);
    for (int part = 0; part < overflows; part++) {
      buckets.at(key, start, part).set(null);
    }
  }

  private void emit(byte[] key, long time, @Nullable Object left, @Nullable Object right) {
    wiring.cursor().release();
    wiring
        .next()
        .accept(Item.made(step.keys(), key, time), step.joiner().function().apply(left, right));
    wiring.enter();
  }

  private long bucketOf(long time) {
    return time - Math.floorMod(time, bucketMillis);
  }
}
