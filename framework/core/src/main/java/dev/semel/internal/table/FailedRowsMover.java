package dev.semel.internal.table;

import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.move.Entry;
import dev.semel.internal.move.KeyedMover;
import dev.semel.internal.move.Move;
import dev.semel.internal.state.ByteReader;
import dev.semel.internal.state.ByteWriter;
import dev.semel.internal.state.ValueCodec;
import java.nio.ByteBuffer;

/** Moves {@link FailedRows}, with its {@link RowTimes}. */
public final class FailedRowsMover extends KeyedMover {
  private final long[] failedKeys;

  public FailedRowsMover(Move move) {
    super(move);
    this.failedKeys = new long[move.tasks()];
  }

  private static boolean ofKey(Entry entry) {
    return !entry.hasSubkey() || entry.slot() == RowTimes.ROW;
  }

  @Override
  public void move(Entry entry) {
    if (ofKey(entry)) {
      super.move(entry);
      failedKeys[move.taskOf(entry.key())] += entry.hasSubkey() ? 0 : 1;
    } else if (entry.slot() == RowTimes.DELETIONS) {
      move.heirs().forEach(task -> noteLatest(Entry.slots(task), entry));
    }
  }

  /** The cell does not say which keys were deleted, so each heir must reckon with all. */
  private void noteLatest(byte[] task, Entry deletions) {
    byte[] earlier = move.noted(task, deletions.subkey());
    if (earlier == null || timeIn(earlier) < timeIn(deletions.value())) {
      move.note(new Entry(task, deletions.subkey(), deletions.value()));
    }
  }

  private static long timeIn(byte[] stored) {
    return new ByteReader(PackedBytes.rest(ValueCodec.payloadOf(stored))).getNumber();
  }

  @Override
  public void finish() {
    move.forEachNote(
        note ->
            move.put(
                (int) ByteBuffer.wrap(note.key()).getLong(),
                new Entry(Entry.NONE, note.subkey(), note.value())));
    for (int task = 0; task < failedKeys.length; task++) {
      if (failedKeys[task] > 0) {
        byte[] count = new ByteWriter().putNumber(failedKeys[task]).toArray();
        move.put(
            task, new Entry(Entry.NONE, Entry.slots(FailedRows.COUNT), ValueCodec.stored(count)));
      }
    }
  }

  @Override
  public void describe(Entry entry, Contents contents) {
    if (ofKey(entry)) {
      super.describe(entry, contents);
    }
  }
}
