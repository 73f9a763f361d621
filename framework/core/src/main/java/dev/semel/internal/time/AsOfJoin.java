package dev.semel.internal.time;

import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.operator.Alarms;
import dev.semel.internal.operator.Item;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.Wiring;
import dev.semel.internal.state.Agenda;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.KeyScope;
import dev.semel.internal.state.ValueCodec;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Joins a stream to a table as it stood at each record's time. Both wait for the watermark and are
 * then taken in order of time, the table first. So the table needs only its current rows, and it
 * does not matter which side came first.
 *
 * <p>A row's cell is its time, its lane, and its value. Of two rows with one key and time the later
 * wins, or that of the higher lane, since there is no order between lanes.
 */
final class AsOfJoin implements Operator {
  private static final int ROW_HEADER_BYTES = Long.BYTES + Integer.BYTES;

  private final JoinStep step;
  private final Wiring wiring;
  private final ValueCodec records;
  private final ValueCodec rows;
  private final Cells table;
  private final Agenda waitingRows;
  private final Agenda waitingRecords;

  AsOfJoin(JoinStep step, Wiring wiring) {
    this.step = step;
    this.wiring = wiring;
    this.records = step.codec(wiring, false);
    this.rows = step.codec(wiring, true);
    this.table = wiring.state().cells(step.cells());
    Alarms alarms = wiring.shop().alarms;
    this.waitingRows =
        alarms.create(
            wiring, Alarms.Domain.EVENT_TIME, step.agenda("rows"), "table row", this::update);
    this.waitingRecords =
        alarms.create(
            wiring,
            Alarms.Domain.EVENT_TIME,
            step.agenda("records"),
            "record",
            (time, key, note) -> join(time, key, note, table.at(key).bytes()),
            this::withRow,
            this::joinToOwnRow);
  }

  @Override
  public void accept(Item item, @Nullable Object value) {
    byte[] key = KeyScope.require(item.sourceKey());
    if (value instanceof JoinStep.Right row) {
      byte[] encoded = Parked.bytesOf(row.value(), rows);
      ByteBuffer cell = ByteBuffer.allocate(ROW_HEADER_BYTES + encoded.length);
      waitingRows.add(
          item.eventTime(),
          key,
          cell.putLong(item.eventTime()).putInt(item.lane()).put(encoded).array());
    } else {
      waitingRecords.add(item.eventTime(), key, Parked.note(item, value, records));
    }
  }

  /** An empty note clears away a deletion, once no row of the same time can follow it. */
  private void update(long time, byte[] key, byte[] row) {
    byte[] current = table.at(key).bytes();
    if (row.length == 0) {
      if (current != null && current.length == ROW_HEADER_BYTES && timeOf(current) < time) {
        table.set(null);
      }
    } else if (current == null || timeOf(current) < time || laneOf(current) <= laneOf(row)) {
      table.set(row);
      if (row.length == ROW_HEADER_BYTES) {
        waitingRows.add(time + 1, key, Times.NO_NOTE);
      }
    }
  }

  private static long timeOf(byte[] row) {
    return ByteBuffer.wrap(row).getLong();
  }

  private static int laneOf(byte[] row) {
    return ByteBuffer.wrap(row).getInt(Long.BYTES);
  }

  /** A record that is tried again must meet the row of its own time. */
  private byte[] withRow(long time, byte[] key, byte[] note) {
    byte[] row = table.at(key).bytes();
    ByteBuffer both = ByteBuffer.allocate(PackedBytes.size(row) + note.length);
    PackedBytes.put(both, row);
    return both.put(note).array();
  }

  private void joinToOwnRow(long time, byte[] key, byte[] detached) {
    ByteBuffer both = ByteBuffer.wrap(detached);
    byte[] row = PackedBytes.getBytes(both);
    join(time, key, PackedBytes.rest(both), row);
  }

  private void join(long time, byte[] key, byte[] note, byte @Nullable [] current) {
    Object row =
        current == null ? null : Parked.valueOf(current, ROW_HEADER_BYTES, current.length, rows);
    if (row != null || step.joiner().keepsUnmatched()) {
      Parked.resume(
          step.keys(),
          time,
          key,
          note,
          records,
          (item, value) -> wiring.next().accept(item, step.joiner().function().apply(value, row)));
    }
  }
}
