package dev.semel.internal.time;

import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.operator.Alarm;
import dev.semel.internal.operator.Alarms;
import dev.semel.internal.operator.Item;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.Wiring;
import dev.semel.internal.state.Agenda;
import dev.semel.internal.state.KeyScope;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.ValueCodec;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Joins a stream to a table as it stood at each record's time. Both wait for the watermark and are
 * then taken in order of time, the table first. So it does not matter which side came first.
 */
final class AsOfJoin implements Operator {
  private final JoinStep step;
  private final Wiring wiring;
  private final ValueCodec records;
  private final TableRows table;
  private final Agenda waiting;

  AsOfJoin(JoinStep step, Wiring wiring) {
    this.step = step;
    this.wiring = wiring;
    this.records = step.codec(wiring, false);
    this.table = new TableRows(step, wiring);
    this.waiting =
        wiring
            .shop()
            .alarms
            .create(
                wiring,
                Alarms.Domain.EVENT_TIME,
                step.agenda("records"),
                Alarm.Kind.RECORD,
                (time, key, note) -> join(time, key, note, table.cellOf(key)),
                this::withRow,
                this::joinToOwnRow);
  }

  static List<StateSpec> states(JoinStep step) {
    return Stream.concat(TableRows.states(step).stream(), Stream.of(step.agenda("records")))
        .toList();
  }

  @Override
  public void accept(Item item, @Nullable Object value) {
    byte[] key = KeyScope.require(item.sourceKey());
    if (value instanceof JoinStep.Right row) {
      table.add(item, key, row.value());
    } else if (item.behind()) {
      wiring.refuse(item);
    } else {
      waiting.add(item.eventTime(), key, Parked.note(item, value, records));
    }
  }

  /** A record that is tried again must meet the row of its own time. */
  private byte[] withRow(long time, byte[] key, byte[] note) {
    byte[] row = table.cellOf(key);
    ByteBuffer both = ByteBuffer.allocate(PackedBytes.size(row) + note.length);
    PackedBytes.put(both, row);
    return both.put(note).array();
  }

  private void joinToOwnRow(long time, byte[] key, byte[] detached) {
    ByteBuffer both = ByteBuffer.wrap(detached);
    byte[] row = PackedBytes.getBytes(both);
    join(time, key, PackedBytes.rest(both), row);
  }

  private void join(long time, byte[] key, byte[] note, byte @Nullable [] cell) {
    Object row = table.valueOf(cell);
    if (row != null || step.joiner().keepsUnmatched()) {
      Parked.resume(
          wiring,
          step.keys(),
          time,
          key,
          note,
          records,
          (item, value) -> wiring.next().accept(item, step.joiner().function().apply(value, row)));
    }
  }
}
