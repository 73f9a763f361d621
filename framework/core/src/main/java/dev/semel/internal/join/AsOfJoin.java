package dev.semel.internal.join;

import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.StepTimers;
import dev.semel.internal.operator.TimerService;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.TimerQueue;
import dev.semel.internal.state.ValueCodec;
import dev.semel.internal.time.BufferedRecord;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Joins a stream to a table as it stood at each record's time. Both wait for the watermark and are
 * then taken in order of time, the table first. So it does not matter which side came first.
 */
final class AsOfJoin extends JoinOperator {
  private final JoinStep step;
  private final OperatorContext context;
  private final ValueCodec records;
  private final TableRows table;
  private final TimerQueue waiting;

  AsOfJoin(JoinStep step, OperatorContext context) {
    super(step, context);
    this.step = step;
    this.context = context;
    this.records = step.codec(context, false);
    this.table = new TableRows(step, context);
    this.waiting =
        context
            .task()
            .timers
            .create(
                context,
                TimerService.Domain.EVENT_TIME,
                step.timerQueue("records"),
                StepTimers.Kind.RECORD,
                (time, key, note) -> join(time, key, note, table.cellOf(key)),
                this::withRow,
                this::joinToOwnRow);
  }

  static List<StateSpec> states(JoinStep step) {
    return Stream.concat(TableRows.states(step).stream(), Stream.of(step.timerQueue("records")))
        .toList();
  }

  @Override
  void left(RecordContext record, byte[] key, @Nullable Object value) {
    if (record.behind()) {
      context.refuse(record);
    } else {
      waiting.add(record.eventTime(), key, BufferedRecord.note(record, value, records));
    }
  }

  @Override
  void right(RecordContext record, byte[] key, @Nullable Object value) {
    table.add(record, key, value);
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
      BufferedRecord.resume(
          context,
          step.keys(),
          time,
          key,
          note,
          records,
          (record, value) ->
              context.next().accept(record, step.joiner().function().apply(value, row)));
    }
  }
}
