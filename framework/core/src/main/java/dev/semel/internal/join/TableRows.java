package dev.semel.internal.join;

import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.model.Timeliness;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.TimerService;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.TimerQueue;
import dev.semel.internal.state.ValueCodec;
import dev.semel.internal.time.BufferedRecord;
import dev.semel.internal.time.Times;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The table of an {@link AsOfJoin}. Its changes wait for the join's watermark and are then applied
 * in order of time, so it needs only its current rows. One that is behind the watermark applies at
 * once, unless its key has a newer one.
 *
 * <p>A row's cell is its time, its lane, and its value. Of two rows with one key and time the later
 * wins, or that of the higher lane, since there is no order between lanes. A deletion is a row with
 * no value.
 *
 * <p>An undated tombstone takes its Kafka timestamp, but keeps its place in the log among its key's
 * rows. For that, a key whose changes wait has a head: the time of its latest waiting row, and that
 * of a tombstone which no row has followed. A waiting tombstone has a cell too, which a row can
 * cancel.
 */
final class TableRows {
  private static final int ROW_HEADER_BYTES = Long.BYTES + Integer.BYTES;
  private static final long NONE = TimeStatus.NO_TIME;
  private static final byte[] SET = {1};
  private static final int LANE_BITS = 20;

  /** How long a deletion is kept, so that an older row which comes after it stays deleted. */
  private static final long DELETION_MILLIS = Duration.ofDays(1).toMillis();

  private record Head(long latestRow, long tombstone) {}

  /** A rescale may give a key a lower lane, and its later rows must still win. */
  private final int firstLane;

  private final ValueCodec codec;
  private final Cells table;
  private final Cells heads;
  private final TimerQueue rows;
  private final TimerQueue tombstones;

  TableRows(JoinStep step, OperatorContext context) {
    List<StateSpec> states = states(step);
    TimerService timers = context.task().timers;
    this.firstLane = context.task().pipeline.rescales() << LANE_BITS;
    this.codec = step.codec(context, true);
    this.table = context.state().cells(states.get(0));
    this.heads = context.state().cells(states.get(1));
    this.rows =
        timers.create(
            context, TimerService.Domain.EVENT_TIME, states.get(2), "table row", this::update);
    this.tombstones =
        timers.create(
            context, TimerService.Domain.EVENT_TIME, states.get(3), "tombstone", this::delete);
  }

  static List<StateSpec> states(JoinStep step) {
    return List.of(
        step.cells(),
        StateSpec.serving(step.spec().name(), "heads", StateKind.BuiltIn.TABLE_CHANGES),
        step.timerQueue("rows"),
        step.timerQueue("tombstones"));
  }

  void add(RecordContext record, byte[] key, @Nullable Object value) {
    Timeliness timeliness = record.timeliness();
    if (value == null && timeliness != null && timeliness.undated()) {
      addTombstone(key, record.timestamp() < 0 ? record.eventTime() : record.timestamp());
      return;
    }
    long time = record.eventTime();
    Head head = headOf(key);
    if (head.tombstone >= time) {
      // The row takes the tombstone's place, and so replaces the rows before that.
      heads.at(key, head.tombstone).set(null);
      time = Math.max(time, lastRowTime(key, head));
    }
    byte[] encoded = BufferedRecord.bytesOf(value, codec);
    rows.add(
        time,
        key,
        ByteBuffer.allocate(ROW_HEADER_BYTES + encoded.length)
            .putLong(time)
            .putInt(firstLane + record.lane())
            .put(encoded)
            .array());
    // Tombstones apply after the rows of their time, so an earlier one of this time must go too.
    if (head.latestRow > time && heads.at(key, time).exists()) {
      heads.set(null);
    }
    setHead(key, Math.max(head.latestRow, time), NONE);
  }

  private void addTombstone(byte[] key, long timestamp) {
    Head head = headOf(key);
    if (head.tombstone == NONE) {
      long time = Math.max(Math.min(timestamp, Times.LATEST), lastRowTime(key, head));
      heads.at(key, time).set(SET);
      tombstones.add(time, key, Times.NO_NOTE);
      setHead(key, head.latestRow, time);
    }
  }

  private long lastRowTime(byte[] key, Head head) {
    byte[] current = table.at(key).bytes();
    return Math.max(head.latestRow, current == null ? NONE : timeOf(current));
  }

  /** An empty note clears away a deletion that has been kept long enough. */
  private void update(long time, byte[] key, byte[] row) {
    byte[] current = table.at(key).bytes();
    if (row.length == 0) {
      if (current != null && current.length == ROW_HEADER_BYTES) {
        long due = timeOf(current) + DELETION_MILLIS;
        if (due > time) {
          rows.add(due, key, Times.NO_NOTE);
        } else {
          table.set(null);
        }
      }
      return;
    }
    if (current == null
        || timeOf(current) < time
        || (timeOf(current) == time && laneOf(current) <= laneOf(row))) {
      table.set(row);
      if (row.length == ROW_HEADER_BYTES) {
        rows.add(time + DELETION_MILLIS, key, Times.NO_NOTE);
      }
    }
    Head head = headOf(key);
    if (head.latestRow != NONE && head.latestRow <= time) {
      setHead(key, NONE, head.tombstone);
    }
  }

  private void delete(long time, byte[] key, byte[] note) {
    if (heads.at(key, time).exists()) {
      heads.set(null);
      byte[] current = table.at(key).bytes();
      if (current != null && timeOf(current) <= time) {
        table.set(null);
      }
      Head head = headOf(key);
      if (head.tombstone == time) {
        setHead(key, head.latestRow, NONE);
      }
    }
  }

  private Head headOf(byte[] key) {
    byte[] stored = heads.at(key).bytes();
    return stored == null
        ? new Head(NONE, NONE)
        : new Head(timeOf(stored), ByteBuffer.wrap(stored).getLong(Long.BYTES));
  }

  private void setHead(byte[] key, long latestRow, long tombstone) {
    heads
        .at(key)
        .set(
            latestRow == NONE && tombstone == NONE
                ? null
                : ByteBuffer.allocate(2 * Long.BYTES)
                    .putLong(latestRow)
                    .putLong(tombstone)
                    .array());
  }

  /** Returns the cell of a key's current row. */
  byte @Nullable [] cellOf(byte[] key) {
    return table.at(key).bytes();
  }

  @Nullable Object valueOf(byte @Nullable [] cell) {
    return cell == null ? null : BufferedRecord.valueOf(cell, ROW_HEADER_BYTES, cell.length, codec);
  }

  private static long timeOf(byte[] row) {
    return ByteBuffer.wrap(row).getLong();
  }

  private static int laneOf(byte[] row) {
    return ByteBuffer.wrap(row).getInt(Long.BYTES);
  }
}
