package dev.semel.internal.table;

import dev.semel.internal.model.Partitioning;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.state.ByteReader;
import dev.semel.internal.state.ByteWriter;
import dev.semel.internal.state.Cells;
import org.jspecify.annotations.Nullable;

/**
 * The times of a table's rows, for the redriven records that have no place among them. A time is
 * the event time if there is one, and else the timestamp.
 *
 * <p>Deleted keys share a fixed number of cells, each with the time of its latest deletion. So they
 * take bounded room, and a key without a row may seem to have been deleted later than it was.
 */
final class RowTimes {
  private static final byte[] NO_KEY = {};
  static final long ROW = 1;
  static final long DELETIONS = 2;

  /** A prime, so that the keys of one partition use them all. */
  private static final int DELETION_CELLS = 4_093;

  private final Cells cells;
  private final ByteWriter out = new ByteWriter();

  RowTimes(Cells cells) {
    this.cells = cells;
  }

  /** Notes a record that becomes its key's row, or deletes it. */
  void note(byte[] key, RecordContext record, boolean deletes) {
    long time = timeOf(record);
    byte[] before = cells.at(key, ROW).bytes();
    if (deletes) {
      cells.set(null);
      time = latest(time, before);
      before = deletionsOf(key).bytes();
    }
    cells.set(out.clear().putNumber(latest(time, before)).toArray());
  }

  /**
   * Returns whether a redriven record is newer than its key's row.
   *
   * @throws Rejection if that cannot be told
   */
  boolean supersededBy(byte[] key, RecordContext record) {
    long time = timeOf(record);
    byte[] row = cells.at(key, ROW).bytes();
    if (row != null && time < read(row)) {
      return false;
    }
    byte[] deletion = row != null ? null : deletionsOf(key).bytes();
    if (row != null ? time == read(row) : deletion != null && time <= read(deletion)) {
      throw new Rejection(
              "it is redriven, and %s, so it might bring back an older row. If it is still the latest of its key, write it to the input again"
                  .formatted(
                      row != null
                          ? "has the same time as its key's row"
                          : "its key may have been deleted since"))
          .within(Rejection.Scope.NO_RETRY);
    }
    return true;
  }

  private Cells deletionsOf(byte[] key) {
    return cells.at(NO_KEY, DELETIONS, Partitioning.of(key, DELETION_CELLS));
  }

  private static long timeOf(RecordContext record) {
    return record.eventTime() != TimeStatus.NO_TIME ? record.eventTime() : record.timestamp();
  }

  private static long latest(long time, byte @Nullable [] stored) {
    return stored == null ? time : Math.max(time, read(stored));
  }

  private static long read(byte[] stored) {
    return new ByteReader(stored).getNumber();
  }
}
